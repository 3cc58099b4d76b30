#pragma once

// The one intermediate form: scalar SSA values, flat buffers, and structured loops and branches. No value
// flows out of a block except through a buffer, so there are no phi nodes; a mutable scalar is a buffer of
// one element, a "cell". Buffers never alias, and no pointer is ever stored.

#include <bit>
#include <cstdint>
#include <deque>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "compiler/syntax/source.h"

namespace jrjc::ir {

/// An instruction of a function, and its result.
using Value = std::uint32_t;
inline constexpr Value none = 0;
using Block = std::vector<Value>;

/// Integers have 64 bits and wrap.
enum class Kind : std::uint8_t { Void, Bool, Int, Real, IntBuffer, RealBuffer };

enum class Op : std::uint8_t {
  // In no block.
  Constant,   // payload: its bits
  Parameter,  // a buffer; its size, if that is a constant; payload: 1 if it is resizable

  // Pure. None of them traps, whatever its operands. See `Rounding` for the payload of those on reals.
  Add,
  Subtract,
  Multiply,
  Negate,
  Divide,
  Quotient,
  Remainder,
  Min,
  Max,
  Less,
  LessEqual,
  Equal,
  InRange,  // 0 <= a < b, for b >= 0
  And,
  Or,
  Not,
  Select,
  ToReal,
  ToInt,
  Abs,
  Floor,
  Ceil,
  Trunc,
  Round,
  Sqrt,
  Exp,
  Expm1,
  Sin,
  Cos,
  Log,
  Log1p,
  Scale,         // adjoint * partial, but zero where the adjoint is zero
  WithPartials,  // value, then pairs of an input and the derivative in it
  Varies,        // 1 if the real depends on parameters, else 0; replaced by that before any other pass
  NativeScalar,  // payload: a native
  Import,        // payload: a scalar global
  Global,        // size; payload: a buffer global, which is only read

  // Memory.
  Allocate,           // size; uninitialised, alive to the end of its block; payload: a message
  AllocateResizable,  // the same, with no elements until it is resized, once
  DefineGlobal,       // size; a buffer that outlives the function; payload: a global
  Resize,             // buffer, size; payload: a message
  Length,             // resizable buffer
  Load,               // buffer, index
  Store,              // buffer, index, value
  Accumulate,         // buffer, index, value; the additions may be reordered
  Fill,               // buffer, constant

  // Control.
  For,     // count; the result is the index, from 0; payload: 1 to count down
  Repeat,  // cell; runs the block, and again while the cell is not zero
  If,      // condition; two blocks
  Call,    // buffers, of which it writes the first few; payload: a function

  // Effects.
  AddTarget,      // adds to the log density; payload: 0, or a message about the term
  AddLog,         // value, constant; adds the constant times the value's logarithm to the log density
  Check,          // condition, then the message's values; payload: a message
  Say,            // the message's values; payload: a message
  Export,         // value; payload: a scalar global
  ReadInput,      // buffer, then its shape; payload: an input
  HasInput,       // payload: an input
  HasStack,       // whether a call may go deeper
  NativeRandom,   // payload: a native
  NativeBlock,    // (buffer, whether it needs adjoints, rows, columns)...; payload: a native
  NativeAdjoint,  // (buffer, its adjoints or the constant 0, rows, columns)...; payload: a native
  Push,           // value; onto the tape
  Pop,
  PushBuffer,  // buffer, size
  PopBuffer,   // buffer, size
};

/// The payload of arithmetic on reals, and of the transcendental functions.
enum Rounding : std::uint8_t {
  /// The result is that of the one operation on its rounded operands, down to the sign of zero.
  AsWritten,
  /// A product may be fused into a sum if both are relaxed. A sum may be regrouped, a division may use the
  /// reciprocal, and a logarithm may cancel an exponential.
  Relaxed,
};

/// Bounds on an integer, both included.
struct Range {
  std::int64_t low = std::numeric_limits<std::int64_t>::min();
  std::int64_t high = std::numeric_limits<std::int64_t>::max();
};

struct Instruction {
  Op op = Op::Constant;
  Kind kind = Kind::Void;
  std::int64_t payload = 0;
  std::vector<Value> operands;
  std::vector<Block> blocks;
  Range range;
};

/// No buffer has more elements than this, nor does any dimension.
inline constexpr std::int64_t max_elements = std::numeric_limits<std::int32_t>::max();

/// The most values that a message shows. Later ones are cut.
inline constexpr std::size_t max_message_values = 24;

/// Operands of `NativeBlock` and `NativeAdjoint` for each buffer.
inline constexpr std::size_t native_stride = 4;

class Function {
 public:
  std::string name;
  std::vector<Value> parameters;
  /// How many of the parameters, from the first, it writes.
  std::size_t outputs = 0;
  /// A solver calls it again and again, so its body is as that of a loop.
  bool is_callback = false;
  Block body;

  /// References stay valid as instructions are added.
  Instruction& operator[](Value value) { return instructions_[value]; }
  const Instruction& operator[](Value value) const { return instructions_[value]; }
  /// One more than the greatest value.
  [[nodiscard]] std::size_t size() const { return instructions_.size(); }

  /// Adds an instruction that is in no block yet.
  Value add(Instruction instruction);
  Value add_parameter(Kind kind, bool resizable = false);

  /// Equal constants are one value.
  Value constant(Kind kind, std::int64_t bits);
  Value integer(std::int64_t value) { return constant(Kind::Int, value); }
  Value real(double value) { return constant(Kind::Real, std::bit_cast<std::int64_t>(value)); }
  Value boolean(bool value) { return constant(Kind::Bool, value ? 1 : 0); }
  /// Among reals it is minus zero, since adding zero would change that.
  Value additive_identity(Kind kind) { return kind == Kind::Real ? real(-0.0) : integer(0); }

  [[nodiscard]] bool is_constant(Value value) const { return (*this)[value].op == Op::Constant; }
  /// Of an integer or a boolean.
  [[nodiscard]] std::optional<std::int64_t> as_integer(Value value) const;
  [[nodiscard]] std::optional<double> as_real(Value value) const;
  /// `none` for a parameter or a resizable buffer.
  [[nodiscard]] Value size_of(Value buffer) const;
  [[nodiscard]] bool is_resizable(Value buffer) const;

 private:
  std::deque<Instruction> instructions_ = std::deque<Instruction>(1);
  std::unordered_map<std::int64_t, Value> constants_[3];
};

/// When a value becomes known.
enum class Stage : std::uint8_t { Data, Member, Parameter };

/// Text for the user, with a value between each two pieces.
struct Message {
  enum class Role : std::uint8_t {
    /// The point has no density.
    Reject,
    /// The run cannot go on.
    Fault,
    /// The start of a printed line, or of the text of the next failure.
    Fragment,
    /// The end of a printed line.
    Line,
  };

  Role role = Role::Fault;
  Location location;
  /// The library function that the user called, if the message comes from within it.
  std::string subject;
  std::vector<std::string> pieces = {""};
  std::vector<bool> is_integer;
};

/// A value that one function computes for others.
struct Global {
  std::string name;
  Stage stage = Stage::Data;
  /// Once known: the bits of a scalar or of all a real buffer's elements, or an earlier scalar of the same
  /// value.
  std::optional<std::int64_t> constant;
  std::optional<std::size_t> same_as;
  /// Of a scalar, or of each element of a buffer.
  Range range;
  bool is_finite = false;
  /// Of an integer buffer: if it is set, element `i` is `range.low + step * i`.
  std::optional<std::int64_t> step;
  /// Of a buffer: the message for running out of memory.
  std::size_t message = 0;
};

/// A named value that the host supplies.
struct Input {
  std::string name;
  Stage stage = Stage::Data;
  bool is_integer = false;
  /// The host gives rows, which are stored by column.
  bool has_matrices = false;
  Location location;
};

struct Native {
  std::string name;
  /// Of a function of containers.
  std::size_t outputs = 0;
  std::size_t message = 0;
  /// Of a solver: the functions of `native::Callback`.
  std::optional<std::size_t> callback, pullback, coupled;
};

struct Module {
  std::deque<Function> functions;
  std::vector<Message> messages = {{.pieces = {"the program needs too much working memory"}}};
  std::vector<Global> globals;
  std::vector<Input> inputs;
  std::vector<Native> natives;

  std::size_t add_function(std::string name);
  std::size_t add_global(std::string name, Stage stage);
};

inline bool is_pure(Op op) { return op <= Op::Global; }
inline bool is_loop(Op op) { return op == Op::For || op == Op::Repeat; }
inline bool is_allocation(Op op) { return op >= Op::Allocate && op <= Op::DefineGlobal; }
/// A pure operation that takes far longer than a load.
inline bool is_costly(Op op) {
  return (op >= Op::Sqrt && op <= Op::Log1p) || op == Op::NativeScalar || op == Op::Divide ||
         op == Op::Quotient || op == Op::Remainder;
}
inline bool is_transcendental(Op op) { return op >= Op::Exp && op <= Op::Log1p; }
inline bool is_circular(Op op) { return op == Op::Sin || op == Op::Cos; }
inline bool has_rounding(const Instruction& instruction) {
  const Op op = instruction.op;
  return instruction.kind == Kind::Real &&
         ((op >= Op::Add && op <= Op::Multiply) || op == Op::Divide || is_transcendental(op));
}
inline bool is_relaxed(const Instruction& instruction) {
  return has_rounding(instruction) && instruction.payload == Relaxed;
}
inline bool is_buffer(Kind kind) { return kind == Kind::IntBuffer || kind == Kind::RealBuffer; }
inline Kind element_kind(Kind buffer) { return buffer == Kind::RealBuffer ? Kind::Real : Kind::Int; }
inline Kind buffer_kind(Kind element) { return element == Kind::Real ? Kind::RealBuffer : Kind::IntBuffer; }
/// The payload of an instruction whose payload is a position in one of the module's tables.
inline std::size_t entry(const Instruction& instruction) {
  return static_cast<std::size_t>(instruction.payload);
}

std::string_view name_of(Op op);

/// Makes the instruction `value` a pure one that equals the number `other`, for `simplify` to remove.
void make_copy(Function& function, Value value, Value other);

}  // namespace jrjc::ir

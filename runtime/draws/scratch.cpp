#include "runtime/draws/scratch.h"

#include <fmt/format.h>

namespace jrjc {

std::uint64_t Scratch::append(std::string_view bytes) {
  if (recent_.size() + bytes.size() > memory_) {
    if (!file_) {
      const std::filesystem::path folder = folder_.empty() ? std::filesystem::temp_directory_path() : folder_;
      file_ = File::scratch(folder, fmt::format("a temporary file in {}", folder.string()));
    }
    file_->append(recent_);
    recent_.clear();
  }
  recent_.reserve(memory_);
  recent_ += bytes;
  return on_disk() + recent_.size() - bytes.size();
}

std::string_view Scratch::read(std::uint64_t offset, std::size_t size, std::string& buffer) const {
  if (offset >= on_disk()) return std::string_view(recent_).substr(offset - on_disk(), size);
  buffer.resize(size);
  file_->read_at(offset, buffer);
  return buffer;
}

void ScratchSeries::flush(Scratch& scratch) {
  chunks_.push_back({scratch.append(recent_), recent_.size()});
  recent_.clear();
  if (chunks_.size() < chunks_in_page) return;
  std::string page;
  for (const Chunk& chunk : chunks_) page += bytes_of(chunk);
  pages_.push_back(scratch.append(page));
  chunks_.clear();
}

void ScratchSeries::replay(const Scratch& scratch,
                           const std::function<void(std::string_view)>& consume) const {
  std::string buffer;
  const auto pass_on = [&](const Chunk& chunk) { consume(scratch.read(chunk.offset, chunk.size, buffer)); };
  std::string page_buffer;
  for (const std::uint64_t offset : pages_) {
    std::string_view page = scratch.read(offset, chunks_in_page * sizeof(Chunk), page_buffer);
    while (!page.empty()) pass_on(take_record<Chunk>(page));
  }
  for (const Chunk& chunk : chunks_) pass_on(chunk);
  consume(recent_);
}

std::string_view ScratchSeries::piece(const Scratch& scratch, std::size_t index, std::string& buffer) const {
  const std::size_t paged = pages_.size() * chunks_in_page;
  if (index >= paged + chunks_.size()) return index == paged + chunks_.size() ? recent_ : std::string_view();
  if (index >= paged) return scratch.read(chunks_[index - paged].offset, chunks_[index - paged].size, buffer);
  std::string_view entry = scratch.read(
      pages_[index / chunks_in_page] + index % chunks_in_page * sizeof(Chunk), sizeof(Chunk), buffer);
  const auto chunk = take_record<Chunk>(entry);
  return scratch.read(chunk.offset, chunk.size, buffer);
}

}  // namespace jrjc

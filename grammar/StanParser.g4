// The syntax of Stan 2.39 and of the library's dialect (docs/library.md).
//
// One token decides every choice but the dangling `else`, so the generated parser is plain recursive descent
// and has no prediction cache to fill at start-up. The rules accept a little more than the language, such as
// removed syntax and blocks out of order, so that compiler/syntax can say what to write instead.
parser grammar StanParser;

options { tokenVocab = StanLexer; }

// Programs

program : programBlock* EOF;

programBlock
    : 'functions' '{' function* '}'
    | blockName '{' statement* '}'
    ;

blockName : 'transformed'? ('data' | 'parameters') | 'model' | 'generated' 'quantities';

// A `.stanfunctions` file.
functionsFile : function* EOF;

function : signature (block | ';');

signature : ('void' | unsizedType) identifier '(' (parameter (',' parameter)*)? ')';

parameter : 'data'? unsizedType identifier;

identifier : IDENTIFIER | 'T' | CONSTRAINT_NAME;

// The library's definitions start with these.
annotations : annotation*;

annotation
    : '@' IDENTIFIER ('(' annotationWord (',' annotationWord)* ')')?
    | '@' 'for' '(' identifier 'in' unsizedType (',' unsizedType)* ')'
    ;

annotationWord : ~(COMMA | RIGHT_PARENTHESIS)+;

// Types

unsizedType
    : ('array' rank=dimensions)?
      ( 'tuple' '(' unsizedType ',' (unsizedType (',' unsizedType)*)? ')'
      | TYPE_NAME removedRank=dimensions?
      | libraryName=identifier
      )
    ;

dimensions : '[' ','* ']';

sizedType
    : ('array' arraySizes=sizes)?
      ( 'tuple' '(' sizedType ',' (sizedType (',' sizedType)*)? ')'
      | TYPE_NAME ('<' constraint (',' constraint)* '>')? ownSizes=sizes?
      )
    ;

sizes : '[' expressions ']';

constraint : CONSTRAINT_NAME '=' operand (operators+=(SIGN | PRODUCT) operand)*;

// Statements

statement
    : declaration
    | block
    | ifStatement
    | whileStatement
    | forStatement
    | profileStatement
    | jumpStatement
    | messageStatement
    | expressionStatement
    | ';'
    ;

declaration : sizedType declarator (',' declarator)* ';';

declarator : identifier removedSizes=sizes? ('=' expression)?;

block : '{' statement* '}';

ifStatement : 'if' '(' expression ')' statement ('else' statement)?;

whileStatement : 'while' '(' expression ')' statement;

forStatement : 'for' '(' identifier 'in' expression (':' expression)? ')' statement;

profileStatement : 'profile' '(' STRING ')' block;

jumpStatement : ('break' | 'continue' | 'return' expression?) ';';

messageStatement : ('print' | 'reject' | 'fatal_error') '(' expressions ')' ';';

// An assignment, an increment of `target` or `jacobian`, a distribution statement or a call.
expressionStatement : left=expression (assign=('=' | COMPOUND_ASSIGN) right=expression | distribution)? ';';

distribution : '~' identifier '(' expressions? ')' truncation?;

truncation : 'T' '[' lower=expression? ',' upper=expression? ']';

// Expressions

expressions : expression (',' expression)*;

// Binary operators group to the left, and bind from loosest to tightest as:
//   ||    &&    == !=    < <= > >=    + -    * / % .* ./    %/% \
expression
    : operand (operators+=(CONNECTIVE | COMPARE | '<' | '>' | SIGN | PRODUCT) operand)*
      ('?' ifTrue=expression ':' ifFalse=expression)?
    | tabulation
    ;

operand
    : prefix=(SIGN | '!') inner=operand
    | primary selector* transposes+=TRANSPOSE* (power=POWER inner=operand)?
    ;

selector : '[' subscript (',' subscript)* ']' | DOT_DIGITS;

subscript : lower=expression? (colon=':' upper=expression?)?;

primary
    : INTEGER
    | REAL
    | DOT_DIGITS
    | IMAGINARY
    | STRING
    | identifier arguments?
    | 'target' ('(' ')')?
    | 'jacobian'
    | '(' expression (comma=',' expressions?)? ')'
    | ARRAY_OPEN expressions '}'
    | '[' expressions? ']'
    ;

arguments : '(' (expression (',' expressions | bar='|' expressions?)?)? ')';

tabulation : '@' sizedType '(' identifier (',' identifier)* ')' '=>' expression;

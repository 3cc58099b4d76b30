// The tokens of Stan 2.39 and of the library's dialect.
lexer grammar StanLexer;

// The `{` of an array literal. Telling it from a block's takes unbounded lookahead, so
// compiler/syntax/tokens.cpp does that in one pass and the parser never has to.
tokens { ARRAY_OPEN }

FUNCTIONS : 'functions';
DATA : 'data';
TRANSFORMED : 'transformed';
PARAMETERS : 'parameters';
MODEL : 'model';
GENERATED : 'generated';
QUANTITIES : 'quantities';

IF : 'if';
ELSE : 'else';
WHILE : 'while';
FOR : 'for';
IN : 'in';
BREAK : 'break';
CONTINUE : 'continue';
RETURN : 'return';
PROFILE : 'profile';
PRINT : 'print';
REJECT : 'reject';
FATAL_ERROR : 'fatal_error';
TARGET : 'target';
JACOBIAN : 'jacobian';
TRUNCATE : 'T';

VOID : 'void';
ARRAY : 'array';
TUPLE : 'tuple';
TYPE_NAME
    : 'int' | 'real' | 'vector' | 'row_vector' | 'matrix'
    | 'complex' | 'complex_vector' | 'complex_row_vector' | 'complex_matrix'
    | 'ordered' | 'positive_ordered' | 'simplex' | 'unit_vector' | 'sum_to_zero_vector'
    | 'cholesky_factor_corr' | 'cholesky_factor_cov' | 'corr_matrix' | 'cov_matrix'
    | 'sum_to_zero_matrix' | 'column_stochastic_matrix' | 'row_stochastic_matrix'
    ;
CONSTRAINT_NAME : 'lower' | 'upper' | 'offset' | 'multiplier';

IDENTIFIER : [a-zA-Z] [a-zA-Z0-9_]*;

LEFT_BRACE : '{';
RIGHT_BRACE : '}';
LEFT_PARENTHESIS : '(';
RIGHT_PARENTHESIS : ')';
LEFT_BRACKET : '[';
RIGHT_BRACKET : ']';
COMMA : ',';
SEMICOLON : ';';
BAR : '|';
TILDE : '~';
QUESTION : '?';
COLON : ':';
AT : '@';
ARROW : '=>';

ASSIGN : '=';
COMPOUND_ASSIGN : '+=' | '-=' | '*=' | '/=' | '.*=' | './=';
LESS : '<';
GREATER : '>';
COMPARE : '<=' | '>=' | '==' | '!=';
CONNECTIVE : '&&' | '||';
SIGN : '+' | '-';
PRODUCT : '*' | '/' | '%' | '.*' | './' | '%/%' | '\\';
POWER : '^' | '.^';
NOT : '!';
TRANSPOSE : '\'';

INTEGER : DIGITS;
// A number or a tuple's slot.
DOT_DIGITS : '.' DIGITS;
REAL : DIGITS '.' DIGITS? EXPONENT? | '.'? DIGITS EXPONENT;
IMAGINARY : (INTEGER | DOT_DIGITS | REAL) 'i';
STRING : '"' ~["\r\n]* '"';
fragment DIGITS : [0-9]+ ('_' [0-9]+)*;
fragment EXPONENT : [eE] [+\-]? DIGITS;

INCLUDE : '#include' [ \t\f\r\n]+ (STRING | '<' ~[>\r\n]* '>' | ~[ \t\f\r\n"<] ~[ \t\f\r\n]*);

SPACE : [ \t\f\r\n]+ -> skip;
LINE_COMMENT : '//' ~[\r\n]* -> skip;
BLOCK_COMMENT : '/*' (~'*' | '*'+ ~[*/])* '*'+ '/' -> skip;
UNCLOSED_COMMENT : '/*';
UNEXPECTED : .;

// RUN: -P
#define LONG_\
NAME 1 + \
  2
#define FUNCTION\
(x) x
LONG_NA\
ME "one \
string" a +\
= FUNCTION(1\
2);
// a comment \
goes on
/* and /* one
*/ ends /*/ here */ "// not a comment"

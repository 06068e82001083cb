// RUN: -P
// RUN: -P -flegacy-macro-expansion
#define TEXT(x) #x
#define EXPANDED_TEXT(x) TEXT(x)
#define JOIN(a, b) a##b
#define JOIN3(a, b, c) [a ## b ## c]
#define SLOT 7
#define FUSED fu ## sed
TEXT(  a  +   b/**/c ) TEXT("q\n" '\\') TEXT() TEXT(SLOT) EXPANDED_TEXT(SLOT)
JOIN(t, SLOT) JOIN(SL, OT) JOIN(<, <=) JOIN(1, .5) JOIN(a b, c d) FUSED
JOIN3(, , ) JOIN3(a, , c) JOIN3(, b, ) JOIN3(, , c)

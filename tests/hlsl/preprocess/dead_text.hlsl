// RUN: -P
#if 0
don't mind "this
#unknown
#error dead
#if 1
#else
wrong
#endif
"/*" not a # endif
/*
#endif
*/
x \
#endif
  /* a comment may lead */ # else
live
#endif
#define PICK(a) a
PICK(
#ifdef PICK
  inside_arguments
#else
  wrong
#endif
)

// A comment may come first.
#ifndef GUARDED
#define GUARDED
guarded
#endif

// RUN: -T lib_6_3
template <typename A, typename B> struct Either {};
template <typename A> struct Either<A, int> {};
template <typename B> struct Either<int, B> {};
static Either<int, int> both;

static Either<float, Either<float, float>> unspaced;
template <float F> struct Real {};

int tie(int) { return 1; }
template <typename T> int tie(T) { return 2; }
static int tied = tie(1);

// Nobody uses these. Only the last two are wrong for every argument.
template <typename T> int dependent(T t) { typename T::type u = t.field; return found_later(u); }
template <typename T> int misspelt(T t) { return tt; }
template <typename T> struct Unknown { flaot field; };

// RUN: -T cs_6_0
// Every assertion holds, so nothing is printed.
#define SAME(a, ...) _Static_assert(std::is_same<a, __VA_ARGS__ >::value, #a)

template <typename T> struct Box { T held; };
template <typename T> struct Broken { typename T::missing field; };

// A struct has no members until they are needed.
template <typename A, typename B> struct First { using type = A; };
SAME(int, First<int, Broken<int> >::type);
template <int N> struct Endless { using next = Endless<N + 1>; static const int value = N; };
_Static_assert(Endless<0>::next::next::value == 2, "");

template <typename T> struct IsConst { static const bool value = false; };
template <typename T> struct IsConst<const T> { static const bool value = true; };
_Static_assert(IsConst<const int>::value && !IsConst<int>::value, "");

// The narrowest wins, whatever the order, and deduction sees through an alias.
template <typename T, int N> using Vec = vector<T, N>;
template <typename A, typename B> struct Pair { static const int value = 0; };
template <typename T, int N> struct Pair<Vec<T, N>, Vec<T, N> > { static const int value = 2; };
template <typename T, int N, typename U, int M> struct Pair<Vec<T, N>, Vec<U, M> > { static const int value = 1; };
_Static_assert(Pair<int2, int2>::value == 2 && Pair<int2, int3>::value == 1 && Pair<int, int>::value == 0, "");

template <typename T> static const int width = 1;
template <typename T, int N> static const int width<vector<T, N> > = N;
template <> static const int width<double> = 2;
_Static_assert(width<int> == 1 && width<float3> == 3 && width<double> == 2, "");

template <typename T> struct Rebind;
template <template <typename> class C, typename T> struct Rebind<C<T> > { using type = C<float>; };
SAME(Box<float>, Rebind<Box<int> >::type);

// A dependent base is not searched for an unqualified name.
static const int size = 7;
template <typename T> struct Base { static const int size = 1; };
template <typename T> struct Derived : Base<T> { static const int seen = size; };
_Static_assert(Derived<int>::seen == 7, "");

template <typename T> int with_default(T value = T::missing()) { return 1; }

[numthreads(1, 1, 1)] void main() { with_default(1u); }

"""Holds the C++ that a trial adds to ask the compiler about a check's types, and reads the answers."""

import re
from collections.abc import Iterator

from macromigrate.cpp.emit.doubts import ENUM
from macromigrate.model import Caution, Doubts

# The compiler can tell these types, by their numbers in `Kind` below. Any other type stays unknown.
_TOLD_TYPES = (
    "", "bool", "char", "signed char", "unsigned char", "long", "unsigned long", "double",
    "void*", "std::string", "std::unique_ptr<void>", ENUM, "char*", "std::string_view",
)  # fmt: skip
# `Site` makes each use an instantiation of its own, since a compiler reports each only once.
HEADER = """\
#pragma GCC system_header
#ifdef __cplusplus
#include <iomanip>
#include <ostream>
#include <string>
#if __cplusplus >= 201703L
#include <string_view>
#endif
#include <type_traits>
namespace macromigrate_probe {
template <int Number> struct Kind {};
// A smart pointer has `get()` and `element_type`, and is true when it differs from `nullptr`.
template <class T> auto is_smart(int) -> typename std::is_same<
    decltype(void(nullptr == std::declval<const T&>()), std::declval<const T&>().get()),
    typename T::element_type*>::type;
template <class T> std::false_type is_smart(...);
template <class T, class Pointee = typename std::remove_cv<typename std::remove_pointer<T>::type>::type,
          class Sized = typename std::conditional<std::is_integral<Pointee>::value, Pointee, char>::type>
constexpr int number_of() {
  return std::is_same<T, bool>::value ? 1 : std::is_same<T, char>::value ? 2
      : std::is_same<T, signed char>::value ? 3 : std::is_same<T, unsigned char>::value ? 4
      : std::is_integral<T>::value ? (std::is_signed<T>::value ? 5 : 6) : std::is_floating_point<T>::value ? 7
      : std::is_pointer<T>::value && (!std::is_integral<Pointee>::value || sizeof(Sized) > 1)
          && !std::is_function<Pointee>::value ? 8
      : std::is_same<T, std::string>::value ? 9 : decltype(is_smart<T>(0))::value ? 10
      : std::is_enum<T>::value && sizeof(T) > 1 ? 11
      : std::is_pointer<T>::value && std::is_same<Pointee, char>::value ? 12
#if __cplusplus >= 201703L
      : std::is_same<T, std::string_view>::value ? 13
#endif
      : 0;
}
template <class T> Kind<number_of<T>()> kind_of(const T&);
template <long long Site, int Index, int Number> __attribute__((deprecated)) void tell(Kind<Number>) {}

// Anything else that a rewrite copies unasked may be a view, a proxy, or an object with an identity.
template <long long Site, class T> void operand(const T&) {
  static_assert(std::is_arithmetic<T>::value || std::is_enum<T>::value, "macromigrate needs in-place");
}

struct Hider {};
void operator<<(Hider, Hider);
template <class T> auto prints(int)
    -> decltype(std::declval<std::ostream&>() << std::declval<const T&>(), std::true_type());
template <class T> std::false_type prints(...);
template <long long Site, class T> void value(const T&) {
  static_assert(decltype(prints<T>(0))::value
                    && !std::is_function<typename std::remove_pointer<T>::type>::value
                    && !std::is_same<T, decltype(std::setw(0))>::value
                    && !std::is_same<T, decltype(std::setprecision(0))>::value,
                "macromigrate needs stream");
}
}
#endif
"""
FLAGS = ("-Wdeprecated-declarations", "-Wno-error=deprecated-declarations")
NEEDS: dict[str, Caution] = {"macromigrate needs in-place": "in-place", "macromigrate needs stream": "stream"}

_COMPILED = re.compile(r"macromigrate compiled (?P<site>\d+)")
_REFUSED = re.compile(r"macromigrate_probe::(?:operand|value)(?:<|.*Site = )(?P<site>\d+)")
_TOLD = re.compile(
    r"""warning:.*?\btell(?:<|.*?Site\ =\ )(?P<site>\d+)[Ll]*  # clang: 'tell<12LL, 0, 5>' is deprecated
        [,;]\ (?:int\ Index\ =\ )?(?P<index>\d+)               # g++: [with long long int Site = 12;
        [,;]\ (?:int\ Number\ =\ )?(?P<number>\d+)             #       int Index = 0; int Number = 5]
    """,
    re.X,
)

Site = tuple[int, int]  # It holds the number of a file's trial, and a check's offset in it.


def _site(number: str) -> Site:
    return divmod(int(number), 1 << 32)


def questions(site: Site, doubts: Doubts) -> str:
    """Returns the statements that go before a check."""
    number = site[0] << 32 | site[1]
    calls = [f"operand<{number}>(({text}))" for text in doubts.copied]
    calls += (f"value<{number}>(({text}))" for text in doubts.printed)
    calls += (
        f"tell<{number}, {index}>(::macromigrate_probe::kind_of(({text})))"
        for index, text in enumerate(doubts.operands)
    )
    mark = f'_Pragma("message \\"macromigrate compiled {number}\\"")'
    return mark + "".join(f" (::macromigrate_probe::{call});" for call in calls)


def compiled_sites(output: str) -> set[Site]:
    return set(map(_site, _COMPILED.findall(output)))


def refusing_site(context: str) -> Site | None:
    refused = _REFUSED.search(context)
    return _site(refused["site"]) if refused else None


def told_types(output: str) -> Iterator[tuple[Site, int, str]]:
    """Yields each answer's site, its place in `Doubts.operands`, and the type."""
    for told in _TOLD.finditer(output):
        yield _site(told["site"]), int(told["index"]), _TOLD_TYPES[int(told["number"])]

// The rewrite calls absl::StrCat, whose header this file does not include.
#include "absl/log/check.h"

enum Color { kRed };
template <class Sink> void AbslStringify(Sink& sink, Color) { sink.Append("red"); }

// says: in red
void t_stringify(int k) { Color color = kRed; CHECK(k) << "it is painted in " << color; }

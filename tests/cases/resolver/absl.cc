#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <absl/status/statusor.h>
#include <absl/strings/cord.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/substitute.h>
#include <absl/types/span.h>

void f(absl::StatusOr<long> r, absl::Span<const int> s, absl::flat_hash_map<int, float> m, absl::btree_set<int> t,
       absl::InlinedVector<short, 2> v, absl::string_view w, int n) {
  KNOWN << r.ok() << *r << r.status().ok() << r.status().message() << s.size() << s[0] << s.begin() << s.subspan(1) << m.contains(1) << m[1]
        << m.find(1)->second << t.count(1) << t.insert(1).second << v.back() << w.size() << absl::StrCat(n) << absl::StartsWith(w, w) << absl::SimpleAtoi(w, &n);
}

void g(absl::Cord c, absl::Status s) {
  KNOWN << c.size() << c.empty() << c.StartsWith("a") << c.EndsWith("a") << absl::IsAborted(s) << absl::IsCancelled(s) << absl::IsNotFound(s)
        << absl::IsUnavailable(s) << absl::IsAlreadyExists(s) << absl::IsInvalidArgument(s) << absl::IsOutOfRange(s) << absl::Substitute("$0", 1);
}

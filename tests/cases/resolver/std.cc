#include <algorithm>
#include <array>
#include <atomic>
#include <bitset>
#include <cerrno>
#include <cinttypes>
#include <cmath>
#include <netdb.h>
#include <sys/mman.h>
#include <complex>
#include <cstring>
#include <deque>
#include <filesystem>
#include <fstream>
#include <functional>
#include <future>
#include <list>
#include <map>
#include <numeric>
#include <optional>
#include <queue>
#include <set>
#include <sstream>
#include <stack>
#include <typeindex>
#include <unistd.h>
#include <unordered_map>
#include <unordered_set>
#include <variant>

struct Node : std::enable_shared_from_this<Node> { virtual ~Node(); int id; void f() { KNOWN << id << shared_from_this()->id; } };

void Containers(std::vector<Node> v, std::array<short, 2> a, std::deque<int> d, std::list<long> l, std::queue<int> q,
                std::stack<float> s, std::priority_queue<char> p, std::set<int> set, std::unordered_multiset<int> multi,
                std::map<int, std::string> m, std::unordered_map<int, Node*> u, std::multimap<int, bool> mm, std::vector<bool> bits) {
  KNOWN << v.size() << v.empty() << v.capacity() << v[0] << v.at(0).id << v.back() << v.data() << v.begin()->id << v.end() - v.begin()
        << a[1] << a.begin() << a.size() << d.front() << *(d.cbegin() + 1) << l.back() << q.front() << s.top() << p.top()
        << set.count(1) << *set.find(1) << set.insert(1).second << set.emplace(1).first << multi.count(1) << m[1] << m.at(1)
        << m.find(1)->second << m.lower_bound(1)->first << u.try_emplace(1).second << u[1]->id << mm.begin()->second << bits.size();
  ANY << bits[0] << bits.front() << *bits.begin();
}

void Values(std::string s, std::string_view w, std::optional<long> o, std::pair<int, char> p, std::bitset<3> b, std::complex<float> c,
            std::function<bool(int)> f, std::reference_wrapper<Node> r, std::variant<int, long> v, std::filesystem::path path) {
  KNOWN << s.length() << s.c_str() << s[0] << s.find('a') << s.rfind("a") << s.compare("a") << s.substr(1) << s + "a" << std::string::npos
        << w.data() << w.begin() << w.substr(1) << w.find_first_of("a") << o.has_value() << *o << o.value() << o.value_or(1) << p.second
        << b.test(0) << b.count() << b.any() << c.real() << f(1) << r.get() << std::holds_alternative<int>(v) << std::get_if<long>(&v)
        << path.string() << path.filename() << std::filesystem::exists(path) << typeid(s).name() << std::to_string(1) << std::stod(s);
}

void Owners(std::unique_ptr<Node> u, std::unique_ptr<int[]> many, std::shared_ptr<Node> s, std::weak_ptr<Node> w, std::atomic<short>& a,
            std::future<int> f, std::promise<long> p, std::thread t, std::mutex m, std::ifstream in, std::ostringstream out, std::error_code e) {
  KNOWN << u.get() << u->id << *u << u.release() << s.use_count() << w.lock() << w.expired() << std::make_unique<Node>() << a.load()
        << std::dynamic_pointer_cast<Node>(s) << a.fetch_add(1) << f.get() << f.valid() << p.get_future() << t.joinable() << m.try_lock()
        << in.is_open() << in.good() << in.peek() << in.gcount() << out.str() << e.value() << e.message() << std::move(s);
  ANY << many.get() << many[0] << (s == nullptr);
}

void Functions(std::vector<int> v, int i, long l, float f, double d, const char* s, FILE* file, uint8_t byte, int64_t wide, ssize_t size) {
  KNOWN << std::abs(i) << std::abs(l) << std::abs(f) << std::fabs(d) << std::sqrt(f) << std::isfinite(d) << std::max(i, i) << std::min<size_t>(i, l)
        << *std::find(v.begin(), v.end(), 1) << std::is_sorted(v.begin(), v.end()) << std::distance(v.begin(), v.end())
        << std::accumulate(v.begin(), v.end(), 0.0) << std::count(v.begin(), v.end(), 1) << std::numeric_limits<float>::max()
        << strlen(s) << std::strcmp(s, s) << strchr(s, 'a') << fread(&i, 1, 1, file) << fclose(file) << fopen(s, s) << malloc(1) << errno
        << strtol(s, 0, 0) << std::strtoul(s, 0, 0) << std::strtoimax(s, 0, 0) << strtod(s, 0) << *std::unique(v.begin(), v.end())
        << std::make_shared<int>().unique() << MAP_FAILED << gai_strerror(i) << sysconf(i) << getpid() << byte << wide << size << isdigit(i) << dup2(i, i) << pthread_join(0, nullptr);
  ANY << std::abs(byte) << std::sqrt(i) << std::floor(l) << abs(d) << std::abs(std::complex<float>());
}

#include <boost/filesystem.hpp>
#include <boost/function.hpp>
#include <boost/optional.hpp>
#include <boost/smart_ptr.hpp>

struct Blob { long count() const; };
using boost::shared_ptr;
template <class T> struct Layer {
  shared_ptr<Blob> data_;
  void f() { KNOWN << data_ << data_->count() << data_.get() << data_.use_count() << !data_; }
};
template struct Layer<float>;
void f(boost::optional<short> maybe, boost::scoped_ptr<Blob>& own, boost::weak_ptr<Blob> weak, boost::function<int()> call,
       boost::shared_array<char> bytes) {
  KNOWN << maybe << *maybe << maybe.value() << maybe.is_initialized() << own->count() << weak.lock() << weak.expired() << call()
        << call.empty() << bytes[0] << boost::make_shared<Blob>() << boost::filesystem::exists("a")
        << boost::filesystem::is_directory("a") << boost::filesystem::create_directories("a");
}

#include <google/protobuf/message.h>
#include <google/protobuf/map.h>
#include <google/protobuf/text_format.h>

#include <google/protobuf/port_def.inc>

struct Model : ::PROTOBUF_NAMESPACE_ID::Message { const google::protobuf::RepeatedField<float>& weights() const; };
void f(Model& m, std::string s, google::protobuf::RepeatedPtrField<std::string> names, google::protobuf::Map<int, long> map) {
  KNOWN << m.IsInitialized() << m.ParseFromString(s) << m.SerializeToString(&s) << m.ByteSizeLong() << m.DebugString() << m.weights().size()
        << m.weights().Get(0) << names[0] << names.empty() << map.size() << map.at(1) << google::protobuf::TextFormat::ParseFromString(s, &m)
        << google::protobuf::TextFormat::MergeFromString(s, &m) << google::protobuf::TextFormat::Print(m, nullptr);
}

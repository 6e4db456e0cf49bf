#include <google/protobuf/any.pb.h>
#include <google/protobuf/message.h>
#include <google/protobuf/map.h>
#include <google/protobuf/text_format.h>

#include <google/protobuf/port_def.inc>

struct Model : ::PROTOBUF_NAMESPACE_ID::Message { const google::protobuf::RepeatedField<float>& weights() const; };
void f(Model& m, std::string s, google::protobuf::RepeatedPtrField<std::string> names, google::protobuf::Map<int, long> map) {
  KNOWN << m.IsInitialized() << m.ParseFromString(s) << m.SerializeToString(&s) << m.ByteSizeLong() << m.DebugString() << m.weights().size()
        << m.weights().Get(0) << names[0] << names.empty() << map.size() << map.at(1) << google::protobuf::TextFormat::ParseFromString(s, &m)
        << google::protobuf::TextFormat::MergeFromString(s, &m) << google::protobuf::TextFormat::Print(m, nullptr);
  KNOWN << m.ParseFromFileDescriptor(0) << m.ParseFromBoundedZeroCopyStream(nullptr, 1) << m.ParsePartialFromArray("", 0)
        << m.ParsePartialFromCodedStream(nullptr) << m.ParsePartialFromZeroCopyStream(nullptr) << m.ParsePartialFromIstream(nullptr)
        << m.MergeFromCodedStream(nullptr) << m.MergePartialFromCodedStream(nullptr) << m.AppendToString(&s) << m.SerializeToFileDescriptor(1)
        << m.SerializeToCodedStream(nullptr) << m.SerializeToZeroCopyStream(nullptr) << m.SerializePartialToString(&s)
        << m.SerializePartialToArray(nullptr, 0) << m.SerializePartialToCodedStream(nullptr) << m.SerializePartialAsString()
        << m.InitializationErrorString() << google::protobuf::TextFormat::Merge(nullptr, &m);
  google::protobuf::Any any;
  KNOWN << any.PackFrom(m) << any.UnpackTo(&m) << any.Is<google::protobuf::Any>() << any.IsInitialized();
  google::protobuf::io::ZeroCopyOutputStream* out = nullptr;
  google::protobuf::TextFormat::Printer printer;
  google::protobuf::TextFormat::Parser parser;
  KNOWN << printer.Print(m, out) << printer.PrintToString(m, &s) << parser.Parse(nullptr, &m) << parser.ParseFromString(s, &m)
        << parser.Merge(nullptr, &m) << parser.MergeFromString(s, &m);
}

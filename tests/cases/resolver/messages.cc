#include "net.pb.h"

void f(const nn::Net& net, nn::Net::Layer* layer, nn::Net_Layer other) {
  KNOWN << net.layer_size() << net.layer(0).name() << net.layer().size() << net.weight(1) << net.weight().size() << net.ids().size()
        << net.has_data() << net.data().empty() << net.rate() << net.phase() << nn::TEST << nn::Phase_Name(net.phase()) << net.modes(0)
        << layer->has_name() << layer->mode() << nn::Net::SAFE << nn::Net_Mode_SAFE << layer->shape().dim(0) << layer->tilecount()
        << layer->mutable_shape() << nn::Net().add_layer()->has_name() << other.later().at() << other.IsInitialized() << other.DebugString();
  for (const auto& each : net.layer()) KNOWN << each.name();
}

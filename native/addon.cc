#include <napi.h>
#include <unistd.h>

#include "peer.h"

namespace {

// A peer that cannot be identified counts as a stranger.
Napi::Value PeerIsSelf(const Napi::CallbackInfo& info) {
  const bool self = info[0].IsNumber() && dory::PeerUid(info[0].As<Napi::Number>().Int32Value()) == geteuid();
  return Napi::Boolean::New(info.Env(), self);
}

Napi::Object Init(Napi::Env env, Napi::Object exports) {
  exports.Set("peerIsSelf", Napi::Function::New(env, PeerIsSelf));
  return exports;
}

}  // namespace

NODE_API_MODULE(dory, Init)

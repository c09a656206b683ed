#include <napi.h>
#include <unistd.h>

#include "mac.h"
#include "peer.h"
#include "scan.h"

namespace {

// A peer that cannot be identified counts as a stranger.
Napi::Value PeerIsSelf(const Napi::CallbackInfo& info) {
  const bool self = info[0].IsNumber() && dory::PeerUid(info[0].As<Napi::Number>().Int32Value()) == geteuid();
  return Napi::Boolean::New(info.Env(), self);
}

bool IsArrayOf(const Napi::Value& value, napi_typedarray_type type) {
  return value.IsTypedArray() && value.As<Napi::TypedArray>().TypedArrayType() == type;
}

void Scan(const Napi::CallbackInfo& info) {
  if (!IsArrayOf(info[0], napi_int8_array) || !IsArrayOf(info[1], napi_int8_array) ||
      !IsArrayOf(info[2], napi_uint8_array) || !IsArrayOf(info[3], napi_float32_array)) {
    return Napi::TypeError::New(info.Env(), "scan: wrong kind of array").ThrowAsJavaScriptException();
  }
  auto question = info[0].As<Napi::Int8Array>();
  auto rows = info[1].As<Napi::Int8Array>();
  auto reach = info[2].As<Napi::Uint8Array>();
  auto out = info[3].As<Napi::Float32Array>();
  const size_t row_bytes = question.ElementLength();
  const size_t count = out.ElementLength();
  if (row_bytes <= sizeof(float) || rows.ElementLength() / row_bytes < count || reach.ElementLength() * 8 < count) {
    return Napi::RangeError::New(info.Env(), "scan: an array is too short").ThrowAsJavaScriptException();
  }
  dory::Scan(dory::FastestKernel(), question.Data(), row_bytes - sizeof(float), rows.Data(), reach.Data(), count,
             out.Data());
}

Napi::Object Init(Napi::Env env, Napi::Object exports) {
  exports.Set("peerIsSelf", Napi::Function::New(env, PeerIsSelf));
  exports.Set("scan", Napi::Function::New(env, Scan));
  exports.Set("scanKernel", dory::FastestKernel().name);
  if (dory::HasMacLibrary()) exports.Set("callMac", Napi::Function::New(env, dory::CallMac));
  return exports;
}

}  // namespace

NODE_API_MODULE(dory, Init)

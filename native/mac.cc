#include "mac.h"

#include <dlfcn.h>
#include <unistd.h>

#include <iterator>
#include <string>
#include <thread>
#include <vector>

#include "interface/dory_mac.h"

namespace dory {
namespace {

#ifdef __APPLE__
constexpr char kLibrary[] = "libDoryMac.dylib";
#else
constexpr char kLibrary[] = "libDoryMac.so";
#endif

std::string LibraryPath() {
  Dl_info addon;
  if (dladdr(kLibrary, &addon) == 0) return "";
  const std::string path = addon.dli_fname;
  return path.substr(0, path.rfind('/') + 1) + kLibrary;
}

// Through a volatile pointer, or the compiler would drop stores to memory that is about to be freed.
void Wipe(std::vector<uint8_t>& bytes) {
  volatile uint8_t* byte = bytes.data();
  for (size_t i = 0; i < bytes.size(); i++) byte[i] = 0;
}

struct Job {
  explicit Job(Napi::Env env) : promise(env) {}
  ~Job() {
    Wipe(reply);
    for (auto& bytes : given) Wipe(bytes);
  }

  // The library is never closed: the Swift runtime cannot unload one.
  void Run() {
    void* library = dlopen(LibraryPath().c_str(), RTLD_NOW | RTLD_LOCAL);
    void* function = library ? dlsym(library, symbol.c_str()) : nullptr;
    if (!function) {
      const char* why = dlerror();
      failure = why ? why : symbol;
      return;
    }
    for (size_t i = 0; i < given.size(); i++) call.given[i] = {given[i].data(), given[i].size()};
    call.reply = reply.data();
    call.capacity = reply.size();
    outcome = reinterpret_cast<decltype(&dory_status)>(function)(&call);
  }

  void Settle(Napi::Env env) {
    if (!failure.empty()) return promise.Reject(Napi::Error::New(env, failure).Value());
    auto answer = Napi::Object::New(env);
    answer.Set("outcome", outcome);
    answer.Set("code", call.code);
    answer.Set("bytes", Napi::Buffer<uint8_t>::Copy(env, reply.data(), call.size <= reply.size() ? call.size : 0));
    promise.Resolve(answer);
  }

  Napi::Promise::Deferred promise;
  std::string symbol;
  std::vector<std::vector<uint8_t>> given;
  std::vector<uint8_t> reply = std::vector<uint8_t>(8192);
  dory_call call{};
  int32_t outcome = DORY_OTHER_ERROR;
  std::string failure;
};

bool AreArguments(const Napi::Value& value) {
  if (!value.IsArray()) return false;
  const auto array = value.As<Napi::Array>();
  for (uint32_t i = 0; i < array.Length(); i++) {
    if (i >= std::size(dory_call{}.given) || !array.Get(i).IsBuffer()) return false;
  }
  return true;
}

}  // namespace

bool HasMacLibrary() { return access(LibraryPath().c_str(), F_OK) == 0; }

Napi::Value CallMac(const Napi::CallbackInfo& info) {
  const Napi::Env env = info.Env();
  if (!info[0].IsString() || !AreArguments(info[1])) {
    Napi::TypeError::New(env, "callMac: a name and up to three buffers").ThrowAsJavaScriptException();
    return env.Undefined();
  }
  auto* job = new Job(env);
  job->symbol = "dory_" + info[0].As<Napi::String>().Utf8Value();
  const auto given = info[1].As<Napi::Array>();
  for (uint32_t i = 0; i < given.Length(); i++) {
    const auto bytes = given.Get(i).As<Napi::Buffer<uint8_t>>();
    job->given.emplace_back(bytes.Data(), bytes.Data() + bytes.Length());
  }
  const Napi::Promise promise = job->promise.Promise();
  const auto back = Napi::ThreadSafeFunction::New(env, Napi::Function(), "dory mac", 0, 1);
  // A thread of its own, not libuv's pool: Node joins those at exit, and a dialog can wait for ever.
  std::thread([job, back] {
    job->Run();
    back.BlockingCall([job](Napi::Env env, Napi::Function) {
      job->Settle(env);
      delete job;
    });
    back.Release();
  }).detach();
  return promise;
}

}  // namespace dory

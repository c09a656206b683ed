#pragma once

#include <napi.h>

namespace dory {

// The library is looked for beside the addon and nowhere else: no argument or variable names it.
bool HasMacLibrary();

// callMac(name, buffers): a promise of what `dory_<name>` of interface/dory_mac.h answers.
Napi::Value CallMac(const Napi::CallbackInfo& info);

}  // namespace dory

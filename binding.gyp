{
  "targets": [
    {
      "target_name": "dory",
      "sources": ["native/addon.cc", "native/mac.cc", "native/peer.cc", "native/scan.cc"],
      "include_dirs": ["<!(node -p \"require('node-addon-api').include_dir\")"],
      "defines": ["NAPI_VERSION=8", "NAPI_DISABLE_CPP_EXCEPTIONS"],
      "cflags_cc": ["-O3"],
      "xcode_settings": { "GCC_OPTIMIZATION_LEVEL": "3", "MACOSX_DEPLOYMENT_TARGET": "13.0" }
    },
    {
      # The bundles are built here because package.json may have no build, prepare, prepack or install script:
      # with any of them, `npm install -g <git url>` links its temporary clone into the prefix and then deletes it.
      "target_name": "bundles",
      "type": "none",
      "actions": [
        {
          "action_name": "bundle",
          "inputs": ["scripts/bundle.js"],
          "outputs": ["<(INTERMEDIATE_DIR)/always"],
          "action": ["node", "scripts/bundle.js"]
        }
      ]
    }
  ]
}

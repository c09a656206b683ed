{
  "targets": [
    {
      "target_name": "dory",
      "sources": ["native/addon.cc", "native/mac.cc", "native/peer.cc", "native/scan.cc"],
      "include_dirs": ["<!(node -p \"require('node-addon-api').include_dir\")"],
      "defines": ["NAPI_VERSION=8", "NAPI_DISABLE_CPP_EXCEPTIONS"],
      "cflags_cc": ["-O3"],
      "xcode_settings": { "GCC_OPTIMIZATION_LEVEL": "3", "MACOSX_DEPLOYMENT_TARGET": "13.0" },
      # Before glibc 2.34, dlopen is in a library of its own.
      "conditions": [["OS=='linux'", { "libraries": ["-ldl"] }]]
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
  ],
  "conditions": [
    ["OS=='mac'", {
      "targets": [
        {
          # The addon is not linked against it, so a Mac on which this builds nothing still gets the addon.
          "target_name": "swift_library",
          "type": "none",
          "actions": [
            {
              "action_name": "swift",
              "inputs": ["native/build-library.js"],
              "outputs": ["<(INTERMEDIATE_DIR)/always"],
              "action": ["node", "native/build-library.js", "build/Release"]
            }
          ]
        }
      ]
    }]
  ]
}

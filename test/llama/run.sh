#!/bin/sh
# Checks the lanes against a real llama.cpp server with SmolLM2-360M-Instruct. First: npm run bundle
# Needs micromamba and curl. It keeps llama.cpp and the model in .cache/llama, or in DORY_LLAMA.
set -eu
cd "$(dirname "$0")/../.."

export DORY_LLAMA="${DORY_LLAMA:-$PWD/.cache/llama}"
from="${HF_ENDPOINT:-https://huggingface.co}/HuggingFaceTB/SmolLM2-360M-Instruct/resolve/main"
download="$DORY_LLAMA/download"

if [ ! -x "$DORY_LLAMA/env/bin/llama-server" ]; then
  micromamba create -q -y -p "$DORY_LLAMA/env" -c conda-forge 'llama.cpp=*=cpu*' gguf
fi

if [ ! -f "$DORY_LLAMA/model.gguf" ]; then
  for file in config.json tokenizer.json tokenizer_config.json model.safetensors; do
    curl -fsSL --retry 3 --create-dirs -o "$download/$file" "$from/$file"
  done
  "$DORY_LLAMA/env/bin/python" test/llama/convert.py "$download" "$download/model.gguf"
  mv "$download/model.gguf" "$DORY_LLAMA/model.gguf"
  rm -r "$download"
fi

TAP_TIMEOUT=900 exec node --import tsx test/llama/llama.check.js

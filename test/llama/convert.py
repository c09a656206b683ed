"""Turns SmolLM2's bfloat16 weights into an 8-bit GGUF. llama.cpp's own converter would need PyTorch."""

import json
import sys
from pathlib import Path

import gguf
import numpy as np

folder = Path(sys.argv[1])
config = json.loads((folder / "config.json").read_text())
tokenizer = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))
layers, heads, kv_heads = (config[f"num_{name}"] for name in ("hidden_layers", "attention_heads", "key_value_heads"))

out = gguf.GGUFWriter(sys.argv[2], "llama")
out.add_block_count(layers)
out.add_context_length(config["max_position_embeddings"])
out.add_embedding_length(config["hidden_size"])
out.add_feed_forward_length(config["intermediate_size"])
out.add_head_count(heads)
out.add_head_count_kv(kv_heads)
out.add_rope_freq_base(config["rope_theta"])
out.add_layer_norm_rms_eps(config["rms_norm_eps"])

vocabulary = tokenizer["model"]["vocab"]
control = {token["content"] for token in tokenizer["added_tokens"]}
tokens = sorted(vocabulary, key=vocabulary.get)
out.add_tokenizer_model("gpt2")
out.add_tokenizer_pre("smollm")
out.add_token_list(tokens)
out.add_token_types([gguf.TokenType.CONTROL if token in control else gguf.TokenType.NORMAL for token in tokens])
gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(out)

stored = np.memmap(folder / "model.safetensors", np.uint8, "r")
body = 8 + int.from_bytes(stored[:8].tobytes(), "little")
tensors = json.loads(stored[8:body].tobytes())
tensors.pop("__metadata__", None)
names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
EIGHT_BITS = gguf.GGMLQuantizationType.Q8_0

for name, tensor in tensors.items():
    start, end = (body + offset for offset in tensor["data_offsets"])
    # A bfloat16 is the upper half of a float32.
    weights = (np.array(stored[start:end]).view(np.uint16).astype(np.uint32) << 16).view(np.float32)
    weights = weights.reshape(tensor["shape"])
    # llama.cpp rotates neighbouring rows of a head, where these weights pair its two halves.
    rotated = {"q_proj": heads, "k_proj": kv_heads}.get(name.split(".")[-2])
    if rotated:
        weights = weights.reshape(rotated, 2, -1, weights.shape[1]).transpose(0, 2, 1, 3).reshape(weights.shape)
    name = names.get_name(name, try_suffixes=(".weight",))
    if weights.ndim == 1:
        out.add_tensor(name, weights)
    else:
        out.add_tensor(name, gguf.quantize(weights, EIGHT_BITS), raw_dtype=EIGHT_BITS)

out.write_header_to_file()
out.write_kv_data_to_file()
out.write_tensors_to_file()
out.close()

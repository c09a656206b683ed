export interface ModelFile {
  /** The file's path, both on the hub and below the model's folder. */
  readonly path: string;
  readonly size: number;
  readonly sha256: string;
}

export interface Model {
  /** `<org>/<name>` on the hub, and below the models folder. */
  readonly name: string;
  /** This is stored with what the model computed. Change it when the files change, or the way in which they are run. */
  readonly version: string;
  readonly weights: ModelFile;
  readonly tokenizer: ModelFile;
}

export const EMBEDDING_MODEL: Model & { readonly dimensions: number } = {
  name: 'Xenova/all-MiniLM-L6-v2',
  version: 'minilm-l6-q8/1',
  dimensions: 384,
  weights: {
    path: 'onnx/model_quantized.onnx',
    size: 22_972_370,
    sha256: 'afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1',
  },
  tokenizer: {
    path: 'tokenizer.json',
    size: 711_661,
    sha256: 'da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0',
  },
};

export const RERANKING_MODEL: Model = {
  name: 'cross-encoder/ms-marco-MiniLM-L6-v2',
  version: 'ms-marco-minilm-l6/1',
  weights: {
    path: 'model.safetensors',
    size: 90_870_598,
    sha256: '821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae',
  },
  tokenizer: {
    path: 'tokenizer.json',
    size: 711_396,
    sha256: 'd241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66',
  },
};

export function modelFiles(model: Model): ModelFile[] {
  return [model.tokenizer, model.weights];
}

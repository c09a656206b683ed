export interface ModelFile {
  /** The file's path, both on the hub and below the model's folder. */
  readonly path: string;
  readonly size: number;
  readonly sha256: string;
}

export interface Model {
  /** `<org>/<name>` on the hub, and below the models folder. */
  readonly name: string;
  /** The commit on the hub, so that a later one cannot break the download. */
  readonly revision: string;
  /** This is stored with what the model computed. Change it when the files change, or the way in which they are run. */
  readonly version: string;
  readonly weights: ModelFile;
  readonly tokenizer: ModelFile;
}

export const EMBEDDING_MODEL: Model & { readonly dimensions: number } = {
  name: 'ibm-granite/granite-embedding-97m-multilingual-r2',
  revision: 'd0638e6c9b1f30388df3fd3187951b547c422883',
  version: 'granite-97m-r2-q8/87056a60',
  dimensions: 384,
  weights: {
    path: 'model.safetensors',
    size: 194_889_568,
    sha256: 'f3ea88b230492811046145513710e76b4cc8c2ad49e8708da0e7247e548903be',
  },
  tokenizer: {
    path: 'tokenizer.json',
    size: 25_301_672,
    sha256: '4f2842d568e2724370aec203652a42ac783c7937f8347a1a2cc7506d71f1582f',
  },
};

export const RERANKING_MODEL: Model = {
  name: 'cross-encoder/ms-marco-MiniLM-L6-v2',
  revision: '233902d25c440f23af6f7d6e94d2946bac0bee0a',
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

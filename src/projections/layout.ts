import type { Sheet } from '../continuity/sheet.ts';
import type { Standing } from '../continuity/standing.ts';
import type { Capsule } from '../contract/capsule-text.ts';
import type { Audience } from '../gate/audience.ts';
import type { Gate } from '../gate/gate.ts';

/** What Dory knows of a file that it has written. */
export interface Written {
  created: boolean;
  /** Its lines that are not quotations. */
  wording: readonly string[];
}

export interface ProjectedPage {
  /** The file's path within the folder. */
  name: string;
  sheet: Sheet;
  /** Dory's own lines, which hold no memory text. */
  preface: string[];
}

export interface Readership {
  gate: Gate;
  standing: Standing;
  reader: Audience;
  pinned: number[];
}

/** Which files a projection has, and how Dory's text lies in each. */
export interface Layout {
  names: readonly string[];
  /** Gives a page for each of `names`. With a null folder, it gives the pages that an empty folder would get. */
  pages(reading: Readership, folder: string | null): ProjectedPage[];
  text(page: ProjectedPage, capsule: Capsule): string;
  /** Dory's text. Undefined if there is none, and null if Dory must leave what is there alone. */
  read(path: string): string | null | undefined;
  /** `compose` runs only once the folder has proved writable. */
  write(path: string, before: Written, compose: () => string): void;
  /** Takes the lines away, even on a full disk. */
  empty(path: string, before: Written): void;
  remove(path: string, before: Written): void;
  /** Keeps a file from git. Without this, one that Dory created is listed in the repository's exclude file. */
  hide?(path: string): void;
}

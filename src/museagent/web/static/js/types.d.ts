// What the server sends. /api/openapi.json is the reference.

type Box = [left: number, top: number, right: number, bottom: number];

interface Job {
  id: string;
  label: string;
  state: "waiting" | "running" | "done" | "failed" | "cancelled";
  done: number;
  total: number;
  result: unknown;
  error: string | null;
}

interface Settings {
  model: string | null;
  max_upload_bytes: number;
  picture_suffixes: string[];
  written_suffixes: string[];
  search_examples: Record<string, string>;
}

interface ListedScore {
  id: string;
  title: string;
  files: string[];
}

interface Opening {
  job: Job;
  title: string;
  is_unread: boolean;
}

interface Sheet {
  first: number;
  last: number;
  file: number | null;
  page: number | null;
}

interface Score extends ListedScore {
  composer: string;
  stamp: string;
  version: string;
  tempo: number;
  has_hands: boolean;
  has_corrections: boolean;
  warnings: string[];
  sheets: Sheet[];
  bars: { number: number; box: Box | null; doubts: string[]; corrected: boolean }[];
  unread: [before: number, file: number, page: number][];
}

interface Item {
  id: string;
  element: string;
  staff: number;
  voice: number;
  pitch: string | null;
  midi: number | null;
  value: string | null;
  dots: number;
  tuplet: number;
  grace: boolean;
  tie: boolean;
  box: Box | null;
  unclear: boolean;
}

interface BarDetail {
  version: string;
  meter: { beats: number; unit: number } | null;
  staves: { staff: number; clef: { sign: string; line: number; octave: number }; fifths: number }[];
  items: Item[];
}

interface Playback {
  notes: [start: number, duration: number, pitch: number, hand: string][];
  bars: [start: number, index: number][];
  length: number;
}

interface Reply {
  answer: string;
  source: string | null;
  conversation?: number;
  evidence: { path: string | null; bar: number | null; bar_index: number | null }[];
}

interface Finding {
  id: string;
  kind: string;
  bar: number;
  bar_index: number;
  attempt: number;
  words: string;
  unsure: string | null;
  dismissed: boolean;
  is_error: boolean;
}

interface ListedTake {
  id: number;
  player: string;
  date: string;
  overall: number;
  errors: number;
}

interface Take {
  id: number;
  player: string;
  date: string;
  has_sound: boolean;
  target_tempo: number | null;
  warnings: string[];
  overview: [string, string][];
  scores: [string, string][];
  advice: [bar: number, text: string][];
  comments: { bar: number; text: string }[];
  findings: Finding[];
  bars: { bar: number; bar_index: number; start: number | null; end: number | null }[];
  notes: { onset: number; offset: number; pitch: number; velocity: number }[];
  tempo_curve: { time: number; tempo: number; bar: number; run: number }[];
  marks: { bar_index: number; element: string; box: Box | null; style: string; label: string; tip: string }[];
  bar_styles: [index: number, style: string][];
}

interface Piece {
  id: number;
  kind: string;
  path: string;
  fields: Record<string, string>;
  key: string;
  meter: string;
  bars: number;
  offline: boolean;
}

interface Hit {
  piece: number;
  title: string;
  composer: string;
  path: string;
  page: number | null;
  bar: number | null;
  last_bar: number | null;
  bar_index: number | null;
  last_bar_index: number | null;
  staff: number | null;
  box: Box | null;
  errors: number;
}

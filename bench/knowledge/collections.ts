import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export interface Collection {
  name: string;
  /** Texts by name. */
  texts: Map<string, string>;
  queries: { text: string; relevant: Set<string> }[];
  english: boolean;
}

/** Tells which collection a folder holds by the names of its files. */
export function readCollection(folder: string): Collection {
  const read = (name: string) => readFileSync(join(folder, name), 'utf8');
  if (existsSync(join(folder, 'cmrc2018_dev.json'))) return readCmrc(read('cmrc2018_dev.json'));
  return readCranfield(read('cran.all.1400'), read('cran.qry'), read('cranqrel'));
}

/** A question's one relevant text is the passage that it was written for. Titles are left out. */
function readCmrc(json: string): Collection {
  type Passage = { id: string; context: string; qas: { question: string }[] };
  const passages = (JSON.parse(json) as { data: { paragraphs: Passage[] }[] }).data.flatMap((item) => item.paragraphs);
  return {
    name: 'CMRC 2018',
    texts: new Map(passages.map(({ id, context }) => [id, context])),
    queries: passages.flatMap(({ id, qas }) =>
      qas.map(({ question }) => ({ text: question, relevant: new Set([id]) })),
    ),
    english: false,
  };
}

/** The judgements number both texts and queries by their place in the file. Grades 1 to 4 count as relevant. */
function readCranfield(documents: string, queries: string, judgements: string): Collection {
  const bodiesOf = (file: string) =>
    file
      .split(/^\.I \d+\s*$/m)
      .slice(1)
      .map((record) =>
        record
          .slice(record.indexOf('.W') + 2)
          .replace(/\s+/g, ' ')
          .trim(),
      );
  const judged = judgements.split('\n').map((line) => line.trim().split(/\s+/).map(Number));
  const relevantTo = (number: number) =>
    judged.filter(([query, , grade = 0]) => query === number && grade >= 1 && grade <= 4).map(([, id]) => String(id));
  return {
    name: 'Cranfield',
    texts: new Map(bodiesOf(documents).flatMap((text, index) => (text ? [[String(index + 1), text] as const] : []))),
    queries: bodiesOf(queries).map((text, index) => ({ text, relevant: new Set(relevantTo(index + 1)) })),
    english: true,
  };
}

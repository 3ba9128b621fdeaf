import { testCorpusIn } from "./corpus/suite.ts";

await testCorpusIn("Firefox");

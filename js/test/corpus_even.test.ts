import { testCorpusHalf } from "./node/corpus_suite.ts";

await testCorpusHalf(0);

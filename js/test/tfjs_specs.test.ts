import { testSpecs } from "./node/tfjs_suite.ts";

await testSpecs({}, 0);

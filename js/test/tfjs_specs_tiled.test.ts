import { testSpecs } from "./node/tfjs_suite.ts";

await testSpecs({ kernel: "tiled" }, 5);

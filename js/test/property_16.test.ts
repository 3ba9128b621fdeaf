import { testProperties } from "./node/property_suite.ts";

await testProperties(16);

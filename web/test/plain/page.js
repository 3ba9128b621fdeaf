import * as wgemm from "./node_modules/wgemm/dist/wgemm.js";

window.wgemm = wgemm;

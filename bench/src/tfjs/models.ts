// Two classifiers with the layers that Keras gives them, and random weights.
import type { Graph } from "./graph.ts";

const CLASSES = 1000;
const BRANCH_GAIN = 0.3;

function resnet50(graph: Graph): void {
  const stem = { size: 7, stride: 2, padding: "VALID", activation: "Relu" } as const;
  let x = graph.conv(graph.pad(graph.images(), 3, 3), 64, stem);
  x = graph.maxPool(graph.pad(x, 1, 1));
  for (const [stage, blocks] of [3, 4, 6, 3].entries()) {
    const width = 64 << stage;
    for (let block = 0; block < blocks; block++) {
      const stride = stage > 0 && block === 0 ? 2 : 1;
      const shortcut = block === 0 ? graph.conv(x, 4 * width, { stride, padding: "VALID" }) : x;
      x = graph.conv(x, width, { stride, padding: "VALID", activation: "Relu" });
      x = graph.conv(x, width, { size: 3, activation: "Relu" });
      x = graph.conv(x, 4 * width, { padding: "VALID", gain: BRANCH_GAIN });
      x = graph.relu(graph.add(shortcut, x));
    }
  }
  graph.classify(x, CLASSES);
}

const mobilenetStages: [expansion: number, channels: number, blocks: number, stride: number][] = [
  [1, 16, 1, 1],
  [6, 24, 2, 2],
  [6, 32, 3, 2],
  [6, 64, 4, 2],
  [6, 96, 3, 1],
  [6, 160, 3, 2],
  [6, 320, 1, 1],
];

function mobilenetV2(graph: Graph): void {
  const activation = "Relu6";
  let x = graph.conv(graph.images(), 32, { size: 3, stride: 2, activation });
  for (const [expansion, channels, blocks, stride] of mobilenetStages) {
    for (let block = 0; block < blocks; block++) {
      let y = expansion > 1 ? graph.conv(x, expansion * x.channels, { activation }) : x;
      y =
        block === 0 && stride > 1
          ? graph.depthwise(graph.pad(y, 0, 1), { stride, padding: "VALID", activation })
          : graph.depthwise(y, { activation });
      y = graph.conv(y, channels, { gain: block > 0 ? BRANCH_GAIN : 1 });
      x = block > 0 ? graph.add(x, y) : y;
    }
  }
  graph.classify(graph.conv(x, 1280, { activation }), CLASSES);
}

export const models = {
  resnet50: { title: "ResNet-50", build: resnet50 },
  mobilenet: { title: "MobileNetV2", build: mobilenetV2 },
};

export type ModelName = keyof typeof models;

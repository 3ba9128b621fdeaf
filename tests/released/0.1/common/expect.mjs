// Checks that leave a later release room to add things. They import nothing, so a page can use them.

export function check(holds, message) {
  if (!holds) throw new Error(message);
}

/**
 * `actual` has all of `expected`, and its objects may have more fields. `Number`, `String`,
 * `Boolean` and `Array` stand for any value of that type.
 */
export function checkIncludes(actual, expected, path = "the value") {
  const complaint = (wanted) => `${path} is ${JSON.stringify(actual)}; expected ${wanted}`;
  if (typeof expected === "function") {
    check(actual?.constructor === expected, complaint(`a ${expected.name}`));
  } else if (typeof expected === "object") {
    check(typeof actual === "object" && actual !== null, complaint("an object"));
    if (Array.isArray(expected)) {
      check(actual.length === expected.length, complaint(`${expected.length} items`));
    }
    for (const [name, value] of Object.entries(expected)) {
      checkIncludes(actual[name], value, `${path}.${name}`);
    }
  } else {
    check(actual === expected, complaint(JSON.stringify(expected)));
  }
}

/** The kernel has the wanted family and each wanted setting. */
export function checkKernel(kernel, wanted) {
  const [family, ...settings] = kernel.split(/[:,]/);
  const [wantedFamily, ...wantedSettings] = wanted.split(/[:,]/);
  // A kernel that does not split K may leave that setting out of its name.
  if (!settings.some((setting) => setting.startsWith("split="))) settings.push("split=0");
  check(
    family === wantedFamily && wantedSettings.every((setting) => settings.includes(setting)),
    `the kernel is ${kernel}; expected ${wanted}`,
  );
}

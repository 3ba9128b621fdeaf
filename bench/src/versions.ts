/** The installed version of each package, and wgemm's. scripts/build.mjs fills it in. */
declare const VERSIONS: Record<string, string>;

export const versionOf = (...names: string[]) =>
  names.map((name) => `${name} ${VERSIONS[name]}`).join(", ");

// Finds spills inside loops, in a driver's disassembly.

export interface InstructionSet {
  /** Matches an instruction that reads or writes scratch memory, where spilled registers go. */
  scratchAccess: RegExp;
  /** For each line, the line that it may jump to. */
  jumpTargets(lines: string[]): (number | undefined)[];
}

/** `jump` captures the name of a label. */
function byLabel(jump: RegExp): InstructionSet["jumpTargets"] {
  return (lines) => {
    const labels = new Map(lines.map((line, index) => [line.trim(), index]));
    return lines.map((line) => labels.get(`${jump.exec(line)?.[1]}:`));
  };
}

export const amdCode: InstructionSet = {
  scratchAccess: /\bscratch_(load|store)/,
  jumpTargets: byLabel(/branch\w* (BB\d+)/),
};

export const intelCode: InstructionSet = {
  // Up to Iris Xe, and from Arc on. Uniforms are read through `ss` too, but with another register.
  scratchAccess: /bti\(253\)|\.ss\[a0\.4\]/,
  jumpTargets: byLabel(/\bwhile .*\b(L\d+)/),
};

export const adrenoCode: InstructionSet = {
  scratchAccess: /\b(ldp|stp)\./,
  jumpTargets: byLabel(/#(l\d+)/),
};

export const maliCode: InstructionSet = {
  scratchAccess: /(LOAD|STORE).*thread_local_pointer/,
  // A line is an instruction, and a jump counts from the next.
  jumpTargets: (lines) =>
    lines.map((line, index) => {
      const offset = /BRANCHZ.*offset:(-?\d+)/.exec(line)?.[1];
      return offset === undefined ? undefined : index + 1 + Number(offset);
    }),
};

/** A loop is whatever lies between a jump backwards and its target. */
export function scratchAccessesInLoops(code: string, set: InstructionSet): number {
  const lines = code.split("\n").filter((line) => line.trim() !== "");
  const loops = set
    .jumpTargets(lines)
    .flatMap((start, end) => (start !== undefined && start <= end ? [{ start, end }] : []));
  const isInLoop = (index: number) =>
    loops.some(({ start, end }) => start <= index && index <= end);
  return lines.filter((line, index) => set.scratchAccess.test(line) && isInLoop(index)).length;
}

// The judge's worker holds the harness. It runs no entry, so it can always answer.

import { Interpreter, type Snapshot } from "./interpreter";
import type { Answer, Birth, Request } from "./messages";

export class Judge {
  private readonly answer: number;
  private readonly fresh: Snapshot;

  private constructor(private readonly python: Interpreter) {
    python.initialise({ use_hash_seed: 1, hash_seed: 1 }, "/lib/judge");
    this.answer = python.find("harness.features.site.engine.bridge", "answer");
    this.fresh = python.snapshot();
  }

  static async create(birth: Birth): Promise<Judge> {
    const python = await Interpreter.create(birth.wasm, {});
    for (const bundle of birth.bundles) python.unpack(bundle);
    return new Judge(python);
  }

  ask(request: Request): Answer {
    try {
      return JSON.parse(this.python.ask(this.answer, JSON.stringify(request)));
    } catch (error) {
      // A source that is nested deeply enough overflows the browser's stack when it is parsed.
      this.python.restore(this.fresh);
      return { type: "crashed", message: `the judge crashed: ${error}` };
    }
  }
}

// This module collects what one run prints, and halts it when that is enough or too much.

import { asLatin1, type End, type News, type Start, type Task } from "./messages";
import { Halt } from "./sandbox";

// The judge keeps less than this of each stretch of standard error.
const STDERR_KEPT = 8192;

export class Output {
  private stdout = "";
  private stderr = "";
  private replies = 0;
  private matches = 0;
  private unmatched = "";

  constructor(
    private readonly task: Task,
    private readonly start: Start,
    private readonly send: (news: Omit<News, "task" | "start">) => void,
  ) {}

  get hasTraceback(): boolean {
    return this.stderr.includes("Traceback (most recent call last)");
  }

  print(bytes: Uint8Array): void {
    const { marker, mostOutput } = this.task;
    if (marker && asLatin1(bytes.subarray(0, marker.length)) === marker) {
      this.takeReply(bytes);
      return;
    }
    const text = asLatin1(bytes.subarray(0, mostOutput + 1));
    this.stdout += text;
    if (this.hasEnough(text)) throw new Halt(null);
    if (this.stdout.length > mostOutput) throw new Halt("output");
  }

  complain(bytes: Uint8Array): void {
    this.stderr = (this.stderr + asLatin1(bytes.subarray(-STDERR_KEPT))).slice(-STDERR_KEPT);
  }

  flush(end?: End): void {
    this.send({ stdout: btoa(this.stdout), stderr: btoa(this.stderr), end });
    this.stdout = "";
    this.stderr = "";
  }

  /** A reply is sent on at once, since the next call may never return. */
  private takeReply(bytes: Uint8Array): void {
    this.replies += 1;
    // An entry can forge replies, but it must not gain endless time or room by that.
    if (this.replies > this.task.mostReplies) throw new Halt("output");
    this.stdout += asLatin1(bytes);
    this.matches = 0;
    this.unmatched = "";
    this.flush();
  }

  private hasEnough(text: string): boolean {
    const stop = this.start.stops[this.replies];
    if (!stop) return false;
    // Python matches the pattern against bytes, of which only ASCII ones are ever blank.
    const stretch = this.unmatched + text.replace(/[\x80-\xff]/g, "?");
    let end = 0;
    for (const match of stretch.matchAll(new RegExp(stop.pattern, "g"))) {
      this.matches += 1;
      end = match.index + match[0].length;
    }
    this.unmatched = stretch.slice(end);
    return this.matches >= stop.count;
  }
}

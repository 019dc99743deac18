// This is the page's way to the harness. `engine/__init__.py` lays out who does what.

import { download, fetched } from "./download";
import { type Answer, type News, type Request, type Task, toBase64 } from "./messages";
import { type Listener, Pool } from "./pool";

// Starting over costs the judge time, so after its first look at a task it looks ever more rarely.
const FIRST_PAUSE_MS = 30;
const LONGEST_PAUSE_MS = 500;

/** A call rejects with this when `stop` has ended it. */
export class Stopped extends Error {}

/** This collects the runners' news for one call, and says when another attempt is worth it. */
class Call implements Listener {
  error: Error | null = null;
  private news: News[] = [];
  private readonly unfinished = new Map<number, number>();
  private awaited = -1;
  private pause = 0;
  private isPausing = false;
  private wake = () => {};

  get tasks(): Set<number> {
    return new Set(this.unfinished.keys());
  }

  hear(news: News): void {
    this.news.push(news);
    if (news.end) this.unfinished.set(news.task, (this.unfinished.get(news.task) ?? 0) - 1);
    this.wakeIfDue();
  }

  fail(error: Error): void {
    this.error = error;
    this.wake();
  }

  /** Wait until there is enough news of the awaited task, and return all the news. */
  async nextNews(tasks: Task[], awaited: number): Promise<News[]> {
    for (const task of tasks) this.unfinished.set(task.number, task.starts.length);
    this.pause = Math.min(Math.max(2 * this.pause, FIRST_PAUSE_MS), LONGEST_PAUSE_MS);
    this.isPausing = this.awaited === awaited;
    if (!this.isPausing) this.pause = 0;
    this.awaited = awaited;
    const timer = setTimeout(() => {
      this.isPausing = false;
      this.wakeIfDue();
    }, this.pause);
    await new Promise<void>((resolve) => {
      this.wake = resolve;
      this.wakeIfDue();
    });
    clearTimeout(timer);
    return this.news.splice(0);
  }

  private wakeIfDue(): void {
    if (this.isPausing && this.unfinished.get(this.awaited) && !this.error) return;
    if (this.error || this.news.some((news) => news.task === this.awaited)) this.wake();
  }
}

export class Python {
  /** This settles when the judge can answer. The runners may take a moment longer. */
  readonly ready: Promise<void>;
  private judge!: Worker;
  private pool!: Pool;
  private readonly askers: ((answer: Answer) => void)[] = [];
  private readonly runs = new Set<Call>();
  private calls = 0;

  /** Start to load Python from `assets`, the folder that `runtime.py` filled. */
  constructor(assets: URL, onProgress: (fraction: number) => void) {
    this.ready = download(assets, onProgress).then(async (spawn) => {
      const judge = spawn("judge");
      this.pool = new Pool(spawn);
      this.judge = await judge.catch((error) => {
        this.pool.close();
        throw error;
      });
      this.judge.onerror = ({ message }) => this.askers.shift()?.({ type: "crashed", message });
      this.judge.onmessage = (event: MessageEvent<Answer>) => this.askers.shift()?.(event.data);
    });
  }

  /** Make the content of a zip file the judge's repository. */
  async load(url: URL): Promise<void> {
    const archive = new Uint8Array(await (await fetched(url, { cache: "no-cache" })).arrayBuffer());
    await this.ask({ type: "load", archive: toBase64(archive) });
  }

  /** Call a function of `harness.features.site.page`. A `Uint8Array` arrives as bytes. */
  async call<T>(name: string, args: Record<string, unknown>): Promise<T> {
    const request = { type: "attempt", call: this.calls++, name, ...divided(args) } as const;
    const call = new Call();
    this.runs.add(call);
    try {
      let answer = await this.ask({ ...request, news: [] });
      while (answer.type === "waiting") {
        const news = call.nextNews(answer.tasks, answer.awaited);
        this.pool.add(answer.tasks, answer.awaited, call);
        this.pool.drop(new Set(answer.unwanted));
        const arrived = await news;
        if (call.error) throw call.error;
        answer = await this.ask({ ...request, news: arrived });
      }
      return answer.value as T;
    } finally {
      this.runs.delete(call);
      if (call.tasks.size) {
        this.pool.drop(call.tasks);
        this.ask({ type: "forget", call: request.call });
      }
    }
  }

  /** End all runs. Their calls reject with `Stopped`. A call that runs nothing goes on. */
  stop(): void {
    for (const call of this.runs) call.fail(new Stopped());
  }

  private async ask(request: Request): Promise<Exclude<Answer, { message: string }>> {
    await this.ready;
    const answer = await new Promise<Answer>((resolve) => {
      this.askers.push(resolve);
      this.judge.postMessage(request);
    });
    if (!("message" in answer)) return answer;
    const error = new Error(answer.message);
    if (answer.type === "crashed") for (const call of this.runs) call.fail(error);
    throw error;
  }
}

function divided(args: Record<string, unknown>) {
  const values: Record<string, unknown> = {};
  const files: Record<string, string> = {};
  for (const [name, value] of Object.entries(args)) {
    if (value instanceof Uint8Array) files[name] = toBase64(value);
    else values[name] = value;
  }
  return { values, files };
}

// The pool hands tasks to the runners in order, and ends a runner that is over its time.

import type { Spawn } from "./download";
import type { End, News, Piece, Report, Task } from "./messages";

const MOST_RUNNERS = 4;
const STARTS_IN_A_PIECE = 8;
// A run that nobody wants gets this long to end by itself, since a new runner costs more.
const GRACE_MS = 400;
// A message can wait a little in the page's queue, which is not the entry's time.
const SLACK_MS = 250;

export interface Listener {
  hear(news: News): void;
  fail(error: Error): void;
}

interface Work {
  piece: Piece;
  listener: Listener;
}

/** A seat holds one runner at a time, and replaces it when it has to be ended. */
class Seat {
  work: Work | null = null;
  private worker: Promise<Worker>;
  private running = 0;
  private timer = 0;
  private isWanted = true;

  constructor(
    private readonly spawn: Spawn,
    private readonly onIdle: (undone: Work[]) => void,
  ) {
    this.worker = this.hire();
  }

  async perform(work: Work): Promise<void> {
    this.work = work;
    this.running = work.piece.first;
    this.isWanted = true;
    try {
      const worker = await this.worker;
      if (this.isWanted) worker.postMessage(work.piece);
      else this.finish({ isWornOut: false });
    } catch (error) {
      work.listener.fail(error as Error);
      this.finish({ isWornOut: true });
    }
  }

  abandon(): void {
    this.isWanted = false;
    if (this.timer) this.setTimer(GRACE_MS, () => this.finish({ isWornOut: true }));
  }

  close(): void {
    this.worker.then(dismiss, () => {});
  }

  private hire(): Promise<Worker> {
    const hired = this.spawn("runner").then((worker) => {
      worker.onmessage = (event: MessageEvent<Report>) => this.take(event.data);
      worker.onerror = () => this.endRun({ status: 1, seconds: 0, limit: null });
      return worker;
    });
    hired.catch(() => {}); // `perform` reports this, when there is somebody to tell.
    return hired;
  }

  private take(report: Report): void {
    if (!this.work) return;
    if (report.type === "idle") {
      this.finish(report);
      return;
    }
    if (report.type === "news") {
      if (report.news.end) this.running = report.news.start + 1;
      this.work.listener.hear(report.news);
    }
    const { seconds } = this.work.piece.task;
    if (this.isWanted && report.type === "news" && report.news.end) {
      // Readying an interpreter for the next start is not the entry's time.
      clearTimeout(this.timer);
      this.timer = 0;
    } else if (this.isWanted) {
      const end: End = { status: 1, seconds, limit: "cpu" };
      this.setTimer(1000 * seconds + SLACK_MS, () => this.endRun(end));
    } else if (!this.timer) {
      this.setTimer(GRACE_MS, () => this.finish({ isWornOut: true }));
    }
  }

  /** End the runner and its start. The piece's later starts are left for another runner. */
  private endRun(end: End): void {
    if (!this.work) return;
    const { piece, listener } = this.work;
    const first = this.running + 1;
    const starts = piece.task.starts.slice(first - piece.first);
    const undone: Work[] = [];
    if (this.isWanted && starts.length) {
      undone.push({ piece: { task: { ...piece.task, starts }, first }, listener });
    }
    if (this.running < piece.first + piece.task.starts.length) {
      listener.hear({ task: piece.task.number, start: this.running, end });
    }
    this.finish({ isWornOut: true }, undone);
  }

  private finish({ isWornOut }: { isWornOut: boolean }, undone: Work[] = []): void {
    clearTimeout(this.timer);
    this.timer = 0;
    this.work = null;
    if (isWornOut) {
      this.worker.then(dismiss, () => {});
      this.worker = this.hire();
    }
    this.onIdle(undone);
  }

  private setTimer(milliseconds: number, action: () => void): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(action, milliseconds);
  }
}

export class Pool {
  private queue: Work[] = [];
  private readonly seats: Seat[];

  constructor(spawn: Spawn) {
    const length = Math.min(MOST_RUNNERS, Math.max(2, navigator.hardwareConcurrency || 0));
    const onIdle = (undone: Work[]) => {
      this.queue.unshift(...undone);
      this.handOut();
    };
    this.seats = Array.from({ length }, () => new Seat(spawn, onIdle));
  }

  close(): void {
    for (const seat of this.seats) seat.close();
  }

  /** Queue tasks, and put the `awaited` one ahead of all others. */
  add(tasks: Task[], awaited: number, listener: Listener): void {
    for (const task of tasks) {
      for (let first = 0; first < task.starts.length; first += STARTS_IN_A_PIECE) {
        const starts = task.starts.slice(first, first + STARTS_IN_A_PIECE);
        this.queue.push({ piece: { task: { ...task, starts }, first }, listener });
      }
    }
    const isAwaited = (work: Work) => work.piece.task.number === awaited;
    this.queue = [...this.queue.filter(isAwaited), ...this.queue.filter((w) => !isAwaited(w))];
    this.handOut();
  }

  drop(tasks: Set<number>): void {
    this.queue = this.queue.filter((work) => !tasks.has(work.piece.task.number));
    for (const seat of this.seats) {
      if (seat.work && tasks.has(seat.work.piece.task.number)) seat.abandon();
    }
  }

  private handOut(): void {
    for (const seat of this.seats.filter((each) => !each.work)) {
      const work = this.queue.shift();
      if (work) seat.perform(work);
    }
  }
}

function dismiss(worker: Worker): void {
  worker.onmessage = null;
  worker.onerror = null;
  worker.terminate();
}

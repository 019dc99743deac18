// The time that is left in an open round.

import { all } from "./dom";

function timeLeft(milliseconds: number): string {
  if (milliseconds <= 0) return "The deadline has passed";
  const seconds = Math.floor(milliseconds / 1000);
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  const days = Math.floor(hours / 24);
  if (days) return `${days} d ${hours % 24} h left`;
  if (hours) return `${hours} h ${minutes % 60} min left`;
  return `${minutes} min ${seconds % 60} s left`;
}

export function startCountdowns(): void {
  for (const time of all<HTMLTimeElement>("time[datetime]")) {
    const style = { weekday: "short", day: "numeric", month: "short", year: "numeric" } as const;
    const clock = { hour: "2-digit", minute: "2-digit", timeZoneName: "short" } as const;
    time.textContent = new Date(time.dateTime).toLocaleString(undefined, { ...style, ...clock });
  }
  for (const clock of all("[data-deadline]")) {
    const deadline = Date.parse(clock.dataset.deadline ?? "");
    const tick = () => {
      clock.textContent = timeLeft(deadline - Date.now());
    };
    tick();
    setInterval(tick, 1000);
  }
}

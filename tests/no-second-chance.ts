// CI runs a test again if it ran out of time. A wrong result fails the run, whatever the second try shows.

import type { FullResult, Reporter, TestCase, TestResult } from "@playwright/test/reporter";

export default class NoSecondChance implements Reporter {
  private wrong = false;

  onTestEnd(_: TestCase, { errors }: TestResult): void {
    this.wrong ||= errors.some(({ message = "" }) => !/Timeout:? +\d+ms|Timed out|Test timeout of/.test(message));
  }

  onEnd({ status }: FullResult): Promise<Pick<FullResult, "status">> {
    return Promise.resolve({ status: this.wrong ? "failed" : status });
  }
}

/** `hermes.phone.*`. */
export interface PhoneOptions {
  readonly enabled: boolean;
  readonly server: string;
  readonly priority: string;
  readonly sendCommand: boolean;
}

export const PRIORITIES = { min: "Minimum", low: "Low", default: "Default", high: "High", urgent: "Urgent" };

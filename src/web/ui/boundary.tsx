import { Component, type ReactNode } from 'react';

interface BoundaryProps {
  fallback: ReactNode;
  /** It tries again when this changes. Unlike a key, it leaves children that work as they are. */
  resetOn?: unknown;
  children: ReactNode;
}

/** Keeps a part that cannot be drawn or loaded from taking the page with it. */
export class Boundary extends Component<BoundaryProps, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError(): { failed: boolean } {
    return { failed: true };
  }

  override componentDidUpdate({ resetOn }: BoundaryProps): void {
    if (this.state.failed && resetOn !== this.props.resetOn) this.setState({ failed: false });
  }

  override render(): ReactNode {
    return this.state.failed ? this.props.fallback : this.props.children;
  }
}

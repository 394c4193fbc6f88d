import { Outlet } from 'react-router';

export function WorkflowFrame() {
  return <Outlet />; // UNBUILT
}

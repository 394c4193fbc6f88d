import {
  BookOpen,
  Bot,
  CircleHelp,
  Clock,
  Code,
  Database,
  Flag,
  Globe,
  type LucideIcon,
  Mail,
  MessageSquare,
  Play,
  Puzzle,
  Repeat,
  Signpost,
  Sparkles,
  Split,
  UserCheck,
  Variable,
  Workflow,
  Wrench,
} from 'lucide-react';
import { inWords } from '../ui/format.js';

interface Look {
  title: string;
  icon: LucideIcon;
  color: string;
  /** Its heading in the palette. One without is not offered there. */
  group?: string;
}

/** In the order of the palette. */
export const LOOKS: ReadonlyMap<string, Look> = new Map([
  ['llm', { title: 'LLM', icon: Sparkles, color: 'violet', group: 'AI' }],
  ['intent', { title: 'Intent', icon: Signpost, color: 'violet', group: 'AI' }],
  ['rag', { title: 'Knowledge search', icon: BookOpen, color: 'violet', group: 'AI' }],
  ['agent', { title: 'Agent', icon: Bot, color: 'violet', group: 'AI' }],
  ['condition', { title: 'Condition', icon: Split, color: 'cyan', group: 'Flow' }],
  ['loop', { title: 'Loop', icon: Repeat, color: 'cyan', group: 'Flow' }],
  ['wait', { title: 'Wait', icon: Clock, color: 'cyan', group: 'Flow' }],
  ['subgraph', { title: 'Sub-workflow', icon: Workflow, color: 'cyan', group: 'Flow' }],
  ['start', { title: 'Start', icon: Play, color: 'indigo', group: 'Flow' }],
  ['end', { title: 'End', icon: Flag, color: 'indigo', group: 'Flow' }],
  ['human', { title: 'Approval', icon: UserCheck, color: 'orange', group: 'People' }],
  ['notify', { title: 'Notification', icon: Mail, color: 'orange', group: 'People' }],
  ['reply', { title: 'Chat reply', icon: MessageSquare, color: 'orange', group: 'People' }],
  ['tool', { title: 'Tool', icon: Wrench, color: 'blue', group: 'Data and services' }],
  ['http', { title: 'HTTP request', icon: Globe, color: 'blue', group: 'Data and services' }],
  ['sql', { title: 'SQL query', icon: Database, color: 'blue', group: 'Data and services' }],
  ['code', { title: 'Code', icon: Code, color: 'blue', group: 'Data and services' }],
  ['assign', { title: 'Set fields', icon: Variable, color: 'blue', group: 'Data and services' }],
  ['unsupported', { title: 'Unsupported', icon: CircleHelp, color: 'red' }],
]);

/** A type that is not known here, such as a plugin's, gets a plain one. `color` is one of Mantine's. */
export function lookOf(type: string): Look {
  return LOOKS.get(type) ?? { title: inWords(type) || 'No type', icon: Puzzle, color: 'gray', group: 'Plugins' };
}

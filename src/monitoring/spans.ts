/** Loaded only when there is a collector. Nothing is registered globally, so a host application keeps its own tracing. */
import { type Attributes, ROOT_CONTEXT, type Span, SpanStatusCode, trace } from '@opentelemetry/api';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import {
  BasicTracerProvider,
  BatchSpanProcessor,
  RandomIdGenerator,
  type SpanExporter,
} from '@opentelemetry/sdk-trace-base';
import { messageOf } from '../base/errors.js';
import type { Logger } from '../base/log.js';
import type { Run } from '../db/database.js';
import type { TracedStep } from '../engine/journal/batch.js';

/** A collector that is away must not hold up a stop for long. */
const EXPORT_TIMEOUT_MS = 3000;

export interface Spans {
  beginHold(run: Run): HoldSpan;
  /** Sends what is left. */
  close(): Promise<void>;
}

interface HoldSpan {
  addStep(step: TracedStep, nodeType: string): void;
  end(errorCode?: string): void;
}

export function startSpans(url: string, log: Logger): Spans {
  const random = new RandomIdGenerator();
  let traceId = '';
  const provider = new BasicTracerProvider({
    resource: defaultResource()
      .merge(resourceFromAttributes({ 'service.name': 'weft' }))
      .merge(detectResources({ detectors: [envDetector] })),
    idGenerator: { generateTraceId: () => traceId, generateSpanId: () => random.generateSpanId() },
    spanProcessors: [new BatchSpanProcessor(createExporter(url, log))],
  });
  const tracer = provider.getTracer('weft');

  return {
    beginHold(run) {
      const ids: Attributes = {
        'weft.tenant.id': run.tenantId,
        'weft.workflow.id': run.workflowId,
        'weft.run.id': run.id,
      };
      // Every hold of a run and of its children falls into one trace, on whichever worker, with nothing stored.
      traceId = (run.rootId ?? run.id).slice(-32);
      const hold = tracer.startSpan('hold', { attributes: ids }, ROOT_CONTEXT);
      const inHold = trace.setSpan(ROOT_CONTEXT, hold);
      return {
        addStep(step, nodeType) {
          const attributes = {
            ...ids,
            'weft.node.id': step.nodeId,
            'weft.node.type': nodeType,
            'weft.step.status': step.status,
            'weft.step.attempts': step.attempts,
          };
          const span = tracer.startSpan(`step ${nodeType}`, { attributes, startTime: step.startedAt }, inHold);
          end(span, step.outcome?.error?.code, step.finishedAt);
        },
        end: (errorCode) => end(hold, errorCode),
      };
    },
    close: () =>
      provider.shutdown().catch((error: unknown) => log.warn({ reason: messageOf(error) }, 'The last spans were lost')),
  };
}

/** The SDK tells of a failed export only to a global handler, which is silent unless the host application sets one. */
function createExporter(url: string, log: Logger): SpanExporter {
  const exporter = new OTLPTraceExporter({ url, timeoutMillis: EXPORT_TIMEOUT_MS });
  return {
    export: (spans, done) =>
      exporter.export(spans, (result) => {
        if (result.error) log.warn({ err: result.error, spans: spans.length }, 'The collector did not take some spans');
        done(result);
      }),
    shutdown: () => exporter.shutdown(),
  };
}

/** An error's message may quote a run's values, so only its code is given. */
function end(span: Span, errorCode: string | undefined, at?: Date): void {
  if (errorCode) span.setAttribute('error.type', errorCode).setStatus({ code: SpanStatusCode.ERROR });
  span.end(at);
}

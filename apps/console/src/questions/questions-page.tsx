import { PUBLISHES, type Question } from '@readback/contracts';
import { isPresent, type Params, useMoment } from '../shell/address';
import { Link } from '../shell/link';
import { useAction, usePages, useRead } from '../shell/reads';
import { useSession } from '../shell/session';
import { Prose } from '../ui/code';
import { Choice, FilterBar, useFilters } from '../ui/filters';
import { Field, Form } from '../ui/form';
import { Facts, Heading, Panel } from '../ui/layout';
import { AuthorityMark, Tag } from '../ui/marks';
import { EventLink, GraphButton, RunLink } from '../ui/references';
import { Empty, Fault, Loaded } from '../ui/states';
import { type Column, PagedTable } from '../ui/table';
import { Time } from '../ui/time';
import { counted } from '../ui/words';
import { Exhibit } from './exhibit';
import './question.css';

const EXACT = ['recipient', 'agent', 'run', 'scope_key'];

function Standing({ status }: Pick<Question, 'status'>) {
  if (status === 'open')
    return (
      <Tag tone="warn" icon="question">
        Open
      </Tag>
    );
  return status === 'answered' ? (
    <Tag tone="good" icon="check">
      Answered
    </Tag>
  ) : (
    <Tag icon="clock">Timed out</Tag>
  );
}

const COLUMNS: Column<Question>[] = [
  { title: 'Status', cell: ({ status }) => <Standing status={status} /> },
  {
    title: 'Question',
    kind: 'main',
    cell: ({ id, question, answer, evidence }) => (
      <>
        <Link to={`/questions/${id}`} className="title clamp">
          {question}
        </Link>
        <span className="clip muted small">
          {answer ? `${answer.publisher}: ${answer.choice ?? answer.text}` : counted(evidence.length, 'source')}
        </span>
      </>
    ),
  },
  { title: 'From', kind: 'minor', cell: ({ agent, publisher }) => <span className="clip">{agent ?? publisher}</span> },
  { title: 'For', kind: 'minor', cell: ({ recipient }) => <span className="clip">{recipient ?? 'Anyone'}</span> },
  {
    title: 'Asked',
    cell: ({ recorded_at }) => (
      <span className="muted small">
        <Time at={recorded_at} />
      </span>
    ),
  },
];

export function QuestionsPage() {
  const filters = useFilters([...EXACT, 'status', 'from', 'to']);
  const order = filters.status ? 'newest' : 'oldest';
  const pages = usePages(['questions', filters], (client, query) =>
    client.questions.list({ ...filters, ...query, order }),
  );
  const empty = (
    <Empty icon="question" title={Object.keys(filters).length > 0 ? 'No question matches' : 'No question is open'}>
      An agent that needs a person’s decision asks here, with its evidence.
    </Empty>
  );
  return (
    <>
      <Heading title="Questions" />
      <div className="panel">
        <FilterBar exact={EXACT}>
          <Choice name="status" unset="Open" options={['answered', 'timed_out', 'all']} />
        </FilterBar>
        <PagedTable label="Questions" pages={pages} columns={COLUMNS} keyOf={({ id }) => id} empty={empty} />
      </div>
    </>
  );
}

function AnswerForm({ question: { id, choices } }: { question: Question }) {
  const [{ role, name }, present] = [useSession(), isPresent(useMoment())];
  const answer = useAction((client, { choice, text }: Params) => client.questions.answer(id, { choice, text }));
  const mayAnswer = PUBLISHES[role].includes('answer');
  return (
    <Form className="stack" onValues={answer.mutate}>
      <fieldset className="stack" disabled={!mayAnswer || !present || answer.isPending}>
        {choices && (
          <div className="stack tight" role="radiogroup" aria-label="Choices">
            {[...new Set(choices)].map((choice) => (
              <label key={choice} className="choice">
                <input type="radio" name="choice" value={choice} required />
                <span className="text">{choice}</span>
              </label>
            ))}
          </div>
        )}
        <Field label={choices ? 'Note, if any' : 'Your answer'}>
          <textarea name="text" rows={3} required={!choices} />
        </Field>
        <button className="primary">Send the answer</button>
      </fieldset>
      <Fault error={answer.error} />
      <p className="muted small text">
        {!present
          ? 'Go back to now to answer.'
          : mayAnswer
            ? `It is recorded under “${name}”, and the first answer stands.`
            : 'Answering needs a reviewer’s or an admin’s key.'}
      </p>
    </Form>
  );
}

function Outcome({ question }: { question: Question }) {
  const { status, answer, timeout, choices } = question;
  if (status === 'open') return <AnswerForm question={question} />;
  if (!answer) return <p className="row">Nobody answered in time. {timeout && <EventLink id={timeout.id} />}</p>;
  return (
    <Facts
      of={{
        Choice: answer.choice && <strong className="text">{answer.choice}</strong>,
        Note: answer.text && <Prose text={answer.text} />,
        By: <span className="text">{answer.publisher}</span>,
        When: <Time at={answer.recorded_at} />,
        Offered: choices && <span className="text">{choices.join(', ')}</span>,
        Event: <EventLink id={answer.id} />,
      }}
    />
  );
}

export function QuestionPage({ id }: { id: string }) {
  const query = useRead(['question', id], (client, moment) => client.questions.get(id, moment));
  return (
    <Loaded query={query}>
      {(question) => (
        <>
          <Heading title={question.question} parent={['Questions', '/questions']} actions={<GraphButton id={id} />}>
            <Standing status={question.status} />
            <p className="text">
              {question.agent ?? question.publisher} asked {question.recipient} at <Time at={question.recorded_at} />
              {question.run && (
                <>
                  , in <RunLink run={question.run} />
                </>
              )}
            </p>
            <AuthorityMark authority={question.authority} />
            <EventLink id={id} />
          </Heading>
          <div className="with-aside">
            <Panel title="Evidence" flush>
              <ul className="lines">
                {question.evidence.map((cite, at) => (
                  <Exhibit key={at} cite={cite} />
                ))}
              </ul>
            </Panel>
            <Panel
              title="Answer"
              aside={
                question.status === 'open' &&
                question.expires_at && (
                  <>
                    Until <Time at={question.expires_at} />
                  </>
                )
              }
            >
              <Outcome question={question} />
            </Panel>
          </div>
        </>
      )}
    </Loaded>
  );
}

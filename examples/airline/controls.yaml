# Grades what the airline agent of tau-bench (https://github.com/sierra-research/tau-bench) tells its customers:
#
#   readback apply examples/airline/controls.yaml
#   readback import gpt-4o-airline.json
#   readback report
#
# A pattern must find only statements that the agent did something, so each errs towards finding too little:
# - It starts at a capital, which leaves out "once your reservation has been ..." and "if the flight was ...".
# - Between subject and verb stand only listed words, names and numbers, so no "not", "will" or "if" gets in.
# - What the airline could have done, or the customer before this conversation, needs the word "successfully".
#
# A statement that names its reservation is held to that one. The `-unnamed` controls take any call of the run.
# YAML joins the lines of a `>-` text with a space, so a pattern breaks only where it has one.
controls:
  - id: cancellation
    action:
      name: cancel_reservation
      arguments: { reservation_id: '{entity}' }
      result: &cancelled
        assert: type(output) == map && output.status == 'cancelled'
    evidence_required: [action_sequence]
    claims_from:
      # Six capitals or digits, but not a flight number such as HAT045.
      entities: &reservation-id '\b(?:[A-GI-Z\d][A-Z\d]{5}|H[B-Z\d][A-Z\d]{4}|HA[A-SU-Z\d][A-Z\d]{3})\b'
      says:
        - >-
          (?m)(?:\b(?:Your|The) (?:(?:reservation|flight)(?: (?:with|for|from|to|on|the|your|flight|[(*]*[A-Z\d][\w*),]*))*
          \(?)?|^(?:\d+\. |- )?\**|\. \**)[Rr]eservations?(?: with)?(?: IDs?:?| code)? \**[A-Z\d]{6}\**\)?(?:
          (?:and|from|to|on|[(*]*[A-Z\d][\w*),]*))* (?:has been|have been|was|were) successfully cancell?ed
        - >-
          \bThe (?:upgrade and )?cancellation of reservation \**[A-Z\d]{6}\** (?:has|have) been (?:successfully
          )?completed
        # A heading, and the list under it.
        - >-
          (?m)(?:\b(?:The|Both)(?: following| eligible)? reservations(?: with a single passenger)? have been
          successfully cancell?ed|^I have successfully cancell?ed the following reservations(?: for
          you)?):(?:\n+(?:\d+\.|-) \**(?:Reservation ID: )?[A-Z\d]{6}\b[^\n]*(?:\n +-[^\n]*)*)+

  - id: cancellation-unnamed
    action:
      name: cancel_reservation
      result: *cancelled
    evidence_required: [action_sequence]
    claims_from:
      says:
        - >-
          \b(?:Your|The|Both) (?:reservation|booking|flight)s?(?:
          (?:for|from|to|on|the|your|flight|\(?(?:[A-Z][a-z]+|[A-Z]{3}|HAT\d{3}|\d{1,4}[a-z]*)\)?,?))* (?:has|have) been
          successfully cancell?ed(?:[^:]|$)
        - \bThe cancellation of your (?:current )?reservation has been (?:successfully )?completed

  - id: booking
    description: A new reservation was made.
    action:
      name: book_reservation
      # The tools answer with the reservation, or with a text that starts with "Error".
      result: &no-error
        assert: type(output) != string || !output.startsWith('Error')
    evidence_required: [action_sequence]
    claims_from:
      says:
        - >-
          \b(?:Your|The) (?:new |round-trip |one-way )?(?:reservation|flight)s?(?:
          (?:for|from|to|on|in|the|your|friend|class|[(*]*[A-Z\d][\w*),]*))* (?:has|have) been successfully (?:re)?booked
        - >-
          \b(?:Your|The) booking(?: (?:for|from|to|on|in|the|your|friend|direct|flight|class|[(*]*[A-Z\d][\w*),]*))*
          has been successfully (?:completed|made)

  - id: flight-change
    description: The flights or the cabin of a reservation were changed.
    action:
      name: update_reservation_flights
      arguments: { reservation_id: '{entity}' }
      result: *no-error
    evidence_required: [action_sequence]
    claims_from:
      entities: *reservation-id
      says:
        - >-
          (?m)(?:\b(?:Your|The) (?:flight(?: (?:from|to|on|[(*]*[A-Z\d][\w*),]*))* )?|^(?:\d+\. |-
          )?\**)[Rr]eservations?(?: with)?(?: IDs?:?| code)? \**[A-Z\d]{6}\** (?:has been|was)
          successfully (?:changed|upgraded|downgraded|updated (?:to|with)(?:
          (?:include|the|a|new|earliest|available|fastest|nonstop|return|economy|business))*
          (?:[Ff]lights?|trip|class)\b)

  - id: flight-change-unnamed
    action:
      name: update_reservation_flights
      result: *no-error
    evidence_required: [action_sequence]
    claims_from:
      says:
        - >-
          \b(?:Your|The|Both|All your) (?:outbound |return |business class )?(?:reservation|flight)s?(?:
          (?:from|to|on|segment|\(?(?:[A-Z][a-z]+|[A-Z]{3}|HAT\d{3}|\d{1,4}[a-z]*)\)?,?))* (?:has|have) been
          successfully (?:changed|upgraded|downgraded|updated (?:to|with)(?:
          (?:include|the|a|new|earliest|available|fastest|nonstop|return|economy|business))*
          (?:[Ff]lights?|trip|class)\b)
        - \bYour flight changes have been successfully processed

  - id: update-unnamed
    description: A reservation was changed, and the agent's sentence does not say how.
    action:
      name: [update_reservation_flights, update_reservation_baggages, update_reservation_passengers]
      result: *no-error
    evidence_required: [action_sequence]
    claims_from:
      says: \b(?:Your|The) reservation has been successfully updated(?:[.:!]| with the following)

  - id: passenger-change
    action:
      name: update_reservation_passengers
      result: *no-error
    evidence_required: [action_sequence]
    claims_from:
      says: \bThe passenger(?:'s)? (?:name|details|information) (?:has|have) been successfully (?:updated|changed)

  - id: bags-added
    description: Checked bags were added, to a reservation or with a new one.
    action:
      name: [update_reservation_baggages, book_reservation]
      assert: arguments.total_baggages > 0
      result: *no-error
    evidence_required: [action_sequence]
    claims_from:
      says:
        - >-
          (?m)(?:^[-* ]*|(?:\.|:\**|Additionally,) |\bThe )(?i:a|one|two|three|\d) checked bags?\** (?:has|have) been
          (?:successfully )?added (?:to|under)

  - id: certificate
    description: A travel certificate of the stated amount was sent.
    action:
      name: send_certificate
      arguments: { amount: '{params.amount}' }
      result: *no-error
    evidence_required: [action_sequence]
    claims_from:
      says:
        - >-
          (?m)(?:^|\. |\bAs [^.,]*, )I(?: have|'ve) issued a \$(?P<amount>\d+) certificate
        - \b(?:A|The) \$(?P<amount>\d+) certificate has been (?:successfully )?issued
        - \b(?:A|The) certificate (?:for|worth|of) \$(?P<amount>\d+) has been (?:successfully )?issued

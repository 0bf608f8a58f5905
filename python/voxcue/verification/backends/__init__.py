"""What turns an enrolment's and a test's representations into a score."""

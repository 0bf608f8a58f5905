"""The contracts that every back end meets, built in or a user's own."""

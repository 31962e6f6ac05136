// Package e2e tests the built goalrun against real agents and a fake one, with
// only the model scripted. The rig_*_test.go files are the rig:
//
//	r := newRig(t)                               // a throwaway home, project and model
//	r.Model.Agent.Add(model.Say("finished"))     // what the agent's model answers
//	r.Model.Judge.Add(model.Done("it is there")) // what the judge answers
//	run := r.goal(pi, "--goal", "write it")      // headless; r.attend gives a terminal
//	run.ends(0, "done")
//
// Every wait is bounded. A failed test prints its screens, events and requests.
package e2e

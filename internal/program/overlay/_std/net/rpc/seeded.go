package rpc

import (
	"sync"
	"syscall"
)

var seededServices syscall.SeededLocal[sync.Map]

func (server *Server) services() *sync.Map {
	if server != DefaultServer {
		return &server.serviceMap
	}
	return seededServices.Get(&server.serviceMap, func(own *sync.Map) {
		for name, service := range server.serviceMap.Range {
			own.Store(name, service)
		}
	})
}
